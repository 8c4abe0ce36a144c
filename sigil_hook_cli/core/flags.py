"""The hook's flags, and everything else that one run of it was given."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sigil_hook_cli import wire
from sigil_hook_cli.core import windows
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.core.verdicts import Denial

_TIME_TO_RECORD_SECONDS = 0.5


class Flag(NamedTuple):
    value: str | None  # what --help calls its value; None for a switch
    setting: str | None  # the line of the settings file that it beats
    help: str


# The commands declare these to click. The hook reads them below, as click is slow to import.
FLAGS = {
    "--host": Flag("HOST", None, "Whose payload and manifest to use. Default: claude-code."),
    "--config": Flag("FILE", None, "The settings file."),
    "--framework": Flag("ID", None, "How Sign names the host, if not as its manifest does."),
    "--authority": Flag("local|sign", "authority", "Who decides."),
    "--default-authority": Flag("local|sign", None, "Who decides while there are no settings."),
    "--warrant": Flag("FILE", "local.warrant", "The local authority's Warrant."),
    "--api-url": Flag("ORIGIN", "sign.api_url", "Sign's origin."),
    "--policy-hash": Flag("HASH", "sign.policy_hash", "The policy that Sign must apply."),
    "--ca-file": Flag("FILE", "sign.ca_file", "The certificates that vouch for Sign."),
    "--agent-id": Flag("ID", "sign.agent_id", "How Sign names this agent."),
    "--timeout-ms": Flag("N", "sign.timeout_ms", "The limit on the exchange with Sign."),
    "--state-dir": Flag("DIR", "state_dir", "Where the ledger and backups are kept."),
    "--no-resident": Flag(None, "resident", "Use a one-shot worker."),
    "--no-guard": Flag(None, "guard.enabled", "Leave the decision to the authority alone."),
    "--verbose": Flag(None, None, "Write the exchange with Sign to stderr."),
}


class Invocation(NamedTuple):
    arguments: list[str]
    env: Mapping[str, str]
    cwd: str
    deadline: float = float("inf")  # on the monotonic clock
    # Only a program's own code gives these two: settings by dotted key, and `Waiver` bases.
    overrides: Mapping[str, object] = {}
    waivers: tuple[str, ...] = ()
    is_proxy: bool = False  # the hook may have judged this call a moment ago
    follows_scopes: bool = True  # whether the flags of this project's scoped installs apply

    def work_deadline(self) -> float:
        """Return when waiting and saving must end, so that the entry can still be recorded."""
        return self.deadline - _TIME_TO_RECORD_SECONDS

    @classmethod
    def here(cls, arguments: list[str]) -> "Invocation":
        if sys.platform == "win32":
            raise windows.refusal()
        env = {name: os.environ[name] for name in wire.VARIABLES if name in os.environ}
        return cls(arguments, env, wire.working_folder())


def check_framework(name: str) -> str:
    if not re.fullmatch("[a-z0-9][a-z0-9-]{0,63}", name):
        message = "A framework id has up to 64 lower-case letters, digits and hyphens."
        raise Denial(Code.CONFIG_INVALID, message)
    return name


def read_flags(arguments: Sequence[str]) -> dict[str, str]:
    """Return each flag that was given, with its value. A switch has an empty one."""
    given = {}
    words = iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        if name not in FLAGS:
            # Only a flag's name is shown: a stray word may be somebody's key.
            what = f"flag {quoted(name)}" if name.startswith("-") else "argument"
            raise Denial(Code.CONFIG_INVALID, f"The hook was given an unknown {what}.")
        if FLAGS[name].value and not equals:
            value = next(words, "")
        if bool(value) != bool(FLAGS[name].value) or value.startswith("--"):
            problem = "needs a value" if FLAGS[name].value else "takes no value"
            raise Denial(Code.CONFIG_INVALID, f"The hook's flag {name} {problem}.")
        given[name] = value
    return given


def as_arguments(flags: Mapping[str, str]) -> list[str]:
    """Return the words that `read_flags` would read as these flags."""
    return [word for pair in flags.items() for word in pair if word]


def combine(earlier: Mapping[str, str], later: Mapping[str, str]) -> dict[str, str]:
    """Return both sets of flags. The later win, also where one has Sign and the other a Warrant."""
    kept = dict(earlier)
    if later.get("--authority") == "sign":
        kept.pop("--warrant", None)
    if "--warrant" in later and kept.get("--authority") == "sign":
        kept["--authority"] = "local"
    return kept | dict(later)
