"""Registers the hook in Hermes's config.yaml, and checks that Hermes has consent to run it."""

import contextlib
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.hosts.hermes.protection import PROTECTION
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.registration.installer import (
    TIMEOUT_SECONDS,
    Installer,
    Registered,
    flags_in,
    home_of,
    is_by_hand,
    is_installed,
    words_of,
)
from sigil_hook_cli.registration.script import pinned_in
from sigil_hook_cli.wire import DEADLINE_SECONDS

EVENT = ("hooks", "pre_tool_call")
_YES = ("1", "true", "yes", "on")
_APPROVE = "Start `hermes` at a terminal and allow the hook. Until then Hermes skips it."


class HermesInstaller(Installer):
    name = "hermes"
    title = "Hermes"
    executable = "hermes"

    def settings_file(self, scope: str) -> Path:
        folder = home_of(PROTECTION.variable, PROTECTION.folder)
        profile = _text_of(folder / "active_profile").strip()
        if profile not in ("", "default"):
            folder = folder / "profiles" / profile
        return folder / "config.yaml"

    def open(self, path: Path) -> Document:
        from sigil_hook_cli.registration.yaml_document import YamlDocument  # slow to import

        return YamlDocument(path)

    def add(self, document: Document, script: Path, arguments: list[str]) -> None:
        command = shlex.join([str(script), *arguments])
        ours = {"command": command, "timeout": TIMEOUT_SECONDS, "fail_closed": True}
        entries = document.member(list, *EVENT, create=True)
        if [entry for entry in entries if is_installed(_words(entry))] != [ours]:
            _take_out(entries)
            entries.append(ours)

    def remove(self, document: Document) -> None:
        _take_out(document.member(list, *EVENT))
        if document.has_changed():
            document.drop_if_empty(*EVENT)

    def registered_in(self, document: Document) -> Iterator[Registered]:
        for entry in document.member(list, *EVENT):
            words = _words(entry)
            if is_installed(words) or is_by_hand(words):
                command = [os.path.expanduser(words[0]), *words[1:]]
                findings = tuple(_weaknesses(entry, document))
                env = pinned_in(command[0])
                yield Registered(document.path, command, flags_in(words), env, findings)

    def switched_off_by(self, document: Document) -> Iterator[Finding]:
        if _is_on("HERMES_SAFE_MODE", document) and list(self.registered_in(document)):
            fix = f"Unset it, in the environment and in {document.path.with_name('.env')}."
            yield Finding.failure("HERMES_SAFE_MODE switches every hook off.", fix)

    def last_step(self, script: Path) -> str:
        return _APPROVE


def _words(entry: Any) -> list[str]:
    return words_of(entry.get("command")) if isinstance(entry, dict) else []


def _take_out(entries: list[Any]) -> None:
    for index in reversed(range(len(entries))):
        if is_installed(_words(entries[index])):
            del entries[index]


def _weaknesses(entry: JsonObject, document: Document) -> Iterator[Finding]:
    timeout = entry.get("timeout")
    problems = {
        "matches only some tools": entry.get("matcher") not in (None, "", ".*"),
        "lacks `fail_closed: true`": entry.get("fail_closed") is not True,
        f"needs a timeout above {DEADLINE_SECONDS:g} s": (
            isinstance(timeout, int | float) and int(timeout) <= DEADLINE_SECONDS
        ),
    }
    for problem, is_present in problems.items():
        if is_present:
            fix = "Run `sigil-hook install hermes`, and remove any entry that was written by hand."
            yield Finding.failure(f"The entry in {document.path} {problem}.", fix)
    if not _is_approved(entry["command"].strip(), document):
        yield Finding.failure("Hermes has no consent to run the hook.", _APPROVE)


def _is_approved(command: str, document: Document) -> bool:
    if _is_yes(document.content.get("hooks_auto_accept")) or _is_on(
        "HERMES_ACCEPT_HOOKS", document
    ):
        return True
    with contextlib.suppress(Denial):  # Hermes takes a broken list for an empty one
        allowlist = Document(document.path.with_name("shell-hooks-allowlist.json"))
        return any(
            isinstance(each, dict)
            and (each.get("event"), each.get("command")) == (EVENT[1], command)
            for each in allowlist.member(list, "approvals")
        )
    return False


def _is_on(variable: str, document: Document) -> bool:
    """Tell whether a variable is on for Hermes, whose own .env beats the environment."""
    stored = _text_of(document.path.with_name(".env"))
    values = re.findall(rf"""(?m)^\s*(?:export\s+)?{variable}\s*=\s*["']?(\w*)""", stored)
    return _is_yes(values[-1] if values else os.environ.get(variable))


def _is_yes(value: Any) -> bool:
    return value is True or (isinstance(value, str) and value.strip().lower() in _YES)


def _text_of(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


INSTALLER = HermesInstaller()
