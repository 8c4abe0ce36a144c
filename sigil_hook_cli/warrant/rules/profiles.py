"""The resource profiles. They judge effects that only a shim can report, so here they deny."""

from typing import NamedTuple

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.warrant.rules.judged_intent import NO_SHIM, JudgedIntent, first_match


class _Profile(NamedTuple):
    code: Code
    effects: str
    default_actions: tuple[str, ...]  # a shell can have any effect, so each has `bash`


_PROFILES = {
    "repository": _Profile(
        Code.EXECUTION_BOUNDARY_REQUIRED, "the repository", ("bash", "file.write", "git.*")
    ),
    "filesystem": _Profile(
        Code.EXECUTION_BOUNDARY_REQUIRED, "files", ("bash", "file.*", "filesystem.*")
    ),
    "git": _Profile(Code.GIT_METADATA_REQUIRED, "Git history", ("bash", "git.*")),
    "database": _Profile(
        Code.DATABASE_METADATA_REQUIRED, "a database", ("bash", "database.*", "db.*")
    ),
}
_PROFILE_NAMES = {"file_write": "file.write", "file_read": "file.read"}


def check(call: JudgedIntent) -> None:
    alias = _PROFILE_NAMES.get(call.action, call.action)
    for name, profile in _PROFILES.items():
        if name not in call.policy:
            continue
        governed = _governed(call.policy[name], profile)
        written = [entry for entry in governed if entry not in profile.default_actions]
        if entry := first_match(governed, call.action, alias) or call.entry_for_action(written):
            message = (
                f"The Warrant needs a trusted shim to report what this call does to "
                f"{profile.effects}. {NO_SHIM}"
            )
            raise Denial(profile.code, message, rule=call.rule(name, "actions", entry))


def _governed(block: JsonObject, profile: _Profile) -> list[str]:
    actions = [*block.get("actions", profile.default_actions), *block.get("filesystemActions", ())]
    if block.get("protectSensitiveFiles"):  # which files are sensitive is not published
        actions.append("file.read")
    return actions
