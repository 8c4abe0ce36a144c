"""From the settings to the guard's policy, with the places that belong to us."""

import os
from collections.abc import Mapping
from typing import Any

from sigil_hook_cli.core.locations import STATE_FILES, default_path, script_folder
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.guard.policy import GuardPolicy, installed_code
from sigil_hook_cli.guard.rules.families import OPTIONAL as FAMILIES
from sigil_hook_cli.hosts.protected import globs_by_environment, named_by_environment
from sigil_hook_cli.settings.file import invalid
from sigil_hook_cli.settings.guard_entries import read_entries
from sigil_hook_cli.wire import socket_folder


def guard_policy(
    values: dict[str, Any], path: str, state_dir: str, home: str, env: Mapping[str, str]
) -> GuardPolicy | None:
    for family in values.get("guard.off", []):
        if family not in FAMILIES:
            problem = f"guard.off names {quoted(family)}; it may name {', '.join(FAMILIES)}"
            raise invalid(path, problem)
    if not values.get("guard.enabled", True):
        return None
    private = [os.path.dirname(default_path()), path, values.get("local.warrant")]
    ledger = [f"{state_dir}/{name}" for name in STATE_FILES]
    private += ledger if "state_dir" in values else [state_dir]
    private.append(socket_folder(dict(env)))
    installed = [*installed_code(), script_folder(home), values.get("sign.ca_file")]
    installed += named_by_environment(env)
    lists = {
        key: read_entries(key, values.get(f"guard.{key}", []), path, home)
        for key in ("protect", "secret", "permit")
    }
    globs = {key: entries.globs for key, entries in lists.items()}
    globs["installed"] = globs_by_environment(env)
    return GuardPolicy(
        off=values.get("guard.off", []),
        protect=lists["protect"].places,
        secret=lists["secret"].places,
        permit=lists["permit"].places,
        private=_outermost(private),
        installed=_outermost(installed),
        globs={key: found for key, found in globs.items() if found},
    )


def _outermost(places: list[str | None]) -> list[str]:
    kept: list[str] = []
    for place in sorted(filter(None, places)):
        if not kept or not is_within(place, kept[-1]):
            kept.append(place)
    return kept
