"""Checks our own side: the settings, the authority and the ledger."""

import os
import tempfile
import time
from collections.abc import Iterator, Mapping
from typing import Any

from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.doctor.backups import check_backups
from sigil_hook_cli.doctor.trial import SESSION
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.store import Ledger
from sigil_hook_cli.local.warrant_file import load_warrant
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.settings.file import parse_settings, read_file
from sigil_hook_cli.settings.load import Settings
from sigil_hook_cli.warrant.lint.report import check_warrant
from sigil_hook_cli.wire import KEY_VARIABLES

_RECENT_ENTRIES = 1000
_ROOM_BYTES = 128 * 1024  # a few entries, with the pages of their indexes


def check_own(settings: Settings, env: Mapping[str, str]) -> Iterator[Finding]:
    has_file = os.path.exists(settings.path)
    stored = parse_settings(read_file(settings.path), settings.path) if has_file else {}
    where = settings.path if has_file else "the defaults"
    yield Finding.ok(f"Settings: {where}. The authority is {settings.authority}.")
    if "sign.api_key" in stored and os.stat(settings.path).st_mode & 0o077:
        problem = f"Other users can read the API key in {settings.path}."
        yield Finding.warning(problem, "Run `chmod 600` on it.")
    yield from _guard(settings, stored)
    yield from _unused_keys(settings, stored.get("sign.api_key"), env)
    yield from _warrant(settings) if settings.authority == "local" else _sign(settings)
    yield from _ledger(settings)
    yield from check_backups(settings)


def _guard(settings: Settings, stored: dict[str, Any]) -> Iterator[Finding]:
    if settings.guard is None:
        by_flag = "That is by --no-guard. `uninstall` that entry, and `install` it without."
        by_file = f"Remove `enabled = false` under [guard] in {settings.path}."
        is_by_flag = stored.get("guard.enabled", True)
        yield Finding.warning("The guard is off.", by_flag if is_by_flag else by_file)
        return
    fix = f"If that is not meant, edit [guard] in {settings.path}."
    if off := stored.get("guard.off"):
        yield Finding.warning(f"The guard's `off` switches these off: {', '.join(off)}.", fix)
    if permit := stored.get("guard.permit"):
        problem = f"The guard's `permit` leaves only self-protection in: {', '.join(permit)}."
        yield Finding.warning(problem, fix)


def _unused_keys(settings: Settings, stored: str | None, env: Mapping[str, str]) -> list[Finding]:
    keys = {"api_key in the settings": stored} | {name: env.get(name) for name in KEY_VARIABLES}
    if settings.authority == "local":
        why, fix = "the authority is local", "To use Sign, run `sigil-hook init --authority sign`."
    else:
        why, fix = "another key comes first", "Remove one of them."
    in_use = settings.sign.api_key if settings.authority == "sign" else None
    unused = [name for name, key in keys.items() if key and key != in_use]
    return [Finding.warning(f"{name} is set but unused: {why}.", fix) for name in unused]


def _warrant(settings: Settings) -> Iterator[Finding]:
    fix = "Run `sigil-hook warrant check`."
    try:
        warrant = load_warrant(settings)
    except Denial as denial:
        is_there = os.path.exists(settings.warrant)
        yield Finding.failure(denial.message, fix if is_there else "Restore it, or run `init`.")
        return
    yield Finding.ok(f"Warrant: {settings.warrant}, policy hash {warrant.hash}.")
    found = check_warrant(warrant.source, settings.manifest, settings.tools, None)
    if errors := sum(each.level == "error" for each in found):
        yield Finding.failure(f"Errors in the Warrant: {errors}.", fix)
    if warnings := sum(each.level == "warning" for each in found):
        yield Finding.warning(f"Rules in the Warrant that may not work as meant: {warnings}.", fix)
    if any(each.kind == "model-budget" for each in found):
        problem = "A command hook does not enforce the Warrant's limits on model tokens and spend."
        yield Finding.warning(problem, "The program that calls the model must use the Python API.")


def _sign(settings: Settings) -> Iterator[Finding]:
    from sigil_hook_cli.sign import authority  # httpcore is slow to import

    try:
        authority.credentials(settings.sign)
    except Denial as denial:
        yield Finding.failure(denial.message, "Run `sigil-hook init --authority sign`.")
    try:
        keys = authority.client_for(settings.sign).check_keys(settings.sign.timeout_ms)
    except Denial as denial:
        fix = "Check the network, and api_url, ca_file and proxy under [sign]."
        yield Finding.failure(denial.message, fix)
        return
    how = "is pinned to" if settings.sign.decision_record_jwk else "answers, and signs with"
    yield Finding.ok(f"Sign at {settings.sign.api_url} {how} the key {', '.join(keys)}.")


def _ledger(settings: Settings) -> Iterator[Finding]:
    ledger = Ledger(settings.state_dir)
    try:
        with ledger.writing() as connection:
            count, _ = chain.head(connection)
            recent = list(chain.select(connection, chain.Filter(), _RECENT_ENTRIES))
    except Denial as denial:
        yield Finding.failure("The ledger cannot be used, so every call is denied.", denial.message)
        return
    finally:
        ledger.close()
    if cause := _without_room(settings.state_dir):
        problem = f"The ledger {ledger.path} cannot grow ({cause}), so calls are denied."
        yield Finding.failure(problem, "Its disk may be full. Free some space, or set state_dir.")
        return
    damaged = [entry.seq for entry in recent if entry.hash != entry.compute_hash()]
    if damaged:
        yield Finding.failure(f"Entry {damaged[0]} was altered.", "Run `sigil-hook log verify`.")
        return
    yield Finding.ok(f"Ledger: {ledger.path}, {count:,} entries so far.")
    yield _last_call(recent, settings.manifest.name)


def _without_room(folder: str) -> str | None:
    """Return why nothing more can be written in a folder. Opening a ledger needs no new space."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(os.urandom(_ROOM_BYTES))  # zeros would be compressed away
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        return error.strerror
    return None


def _last_call(recent: list[chain.Entry], host: str) -> Finding:
    for entry in reversed(recent):
        is_a_hosts = entry.session not in (None, SESSION)
        if is_a_hosts and entry.details().get("manifest", {}).get("name") == host:
            when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.time))
            return Finding.ok(f"The host last called at {when}.")
    return Finding.warning("The host has not called yet.", "Give the agent the canary below.")
