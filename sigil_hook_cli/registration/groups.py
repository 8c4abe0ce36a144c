"""`hooks.PreToolUse` in a JSON file: Claude Code's layout, which Codex shares."""

import abc
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sigil_hook_cli.core.locations import home_folder
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.registration.installer import (
    Installer,
    Registered,
    flags_in,
    is_by_hand,
    is_installed,
    words_of,
)
from sigil_hook_cli.registration.script import pinned_in, runs_with, script_path
from sigil_hook_cli.wire import DEADLINE_SECONDS

EVENT = ("hooks", "PreToolUse")


class GroupedInstaller(Installer):
    @abc.abstractmethod
    def group(self, script: Path, arguments: list[str]) -> JsonObject:
        """Return our group of one entry, which matches every tool."""

    def add(self, document: Document, script: Path, arguments: list[str]) -> None:
        self.place(document, self.group(script, arguments))

    def place(self, document: Document, ours: JsonObject) -> None:
        groups = document.member(list, *EVENT, create=True)
        position = groups.index(ours) if ours in groups else len(groups)
        self._take_out(document)
        groups.insert(position, ours)

    def remove(self, document: Document) -> None:
        self._take_out(document)
        if document.has_changed():
            document.drop_if_empty(*EVENT)

    def registered_in(self, document: Document) -> Iterator[Registered]:
        # A repository's own file may say anything, so only what `install` wrote is run from it.
        is_projects = document.path in self.project_files()
        is_projects &= document.path.parent.parent != Path(home_folder())
        for group, entry in entries(document):
            words = entry_words(entry)
            if is_installed(words) or is_by_hand(words):
                is_safe = not is_projects or self._is_as_installed(entry, document.path)
                command = started_as(entry) if is_safe else []
                findings = tuple(self.findings_for(document, group, entry))
                env = pinned_in(words[0]) if is_safe else {}
                yield Registered(document.path, command, flags_in(words), env, findings)

    def findings_for(
        self, document: Document, group: JsonObject, entry: JsonObject
    ) -> Iterator[Finding]:
        return weaknesses(group, entry, document.path)

    def is_ours(self, entry: JsonObject) -> bool:
        return is_installed(entry_words(entry))

    def _is_as_installed(self, entry: JsonObject, file: Path) -> bool:
        words, script = entry_words(entry), script_path(self.name, file)
        is_plain = "args" in entry or entry["command"] == shlex.join(words)
        return is_plain and words[0] == str(script) and runs_with(script, words[1:])

    def _take_out(self, document: Document) -> None:
        for group, entry in list(entries(document)):
            if self.is_ours(entry):
                group["hooks"].remove(entry)
                if not group["hooks"]:
                    document.member(list, *EVENT).remove(group)


def entries(document: Document) -> Iterator[tuple[JsonObject, JsonObject]]:
    for group in document.member(list, *EVENT):
        members: Any = group.get("hooks") if isinstance(group, dict) else None
        if isinstance(members, list):
            yield from ((group, entry) for entry in members if isinstance(entry, dict))


def entry_words(entry: JsonObject) -> list[str]:
    if isinstance(entry.get("args"), list):
        return [str(word) for word in (entry.get("command"), *entry["args"])]
    return words_of(entry.get("command"))


def started_as(entry: JsonObject) -> list[str]:
    return entry_words(entry) if "args" in entry else ["/bin/sh", "-c", entry["command"]]


def weaknesses(group: JsonObject, entry: JsonObject, path: Path) -> Iterator[Finding]:
    fix = "Run `sigil-hook install` again, and remove any entry that was written by hand."
    timeout = entry.get("timeout", float("inf"))
    problems = {
        "matches only some tools": group.get("matcher") not in (None, "", "*", ".*"),
        "has a condition or a type that skips calls": (
            "if" in entry or "once" in entry or entry.get("type") not in ("command", "mcp_tool")
        ),
        'lacks "onFailure": "block"': entry.get("onFailure") != "block",
        "is async, so it cannot block": bool(entry.get("async")),
        f"needs a timeout above {DEADLINE_SECONDS:g} s": (
            not isinstance(timeout, int | float) or timeout <= DEADLINE_SECONDS
        ),
    }
    for problem, is_present in problems.items():
        if is_present:
            yield Finding.failure(f"The entry in {path} {problem}.", fix)
