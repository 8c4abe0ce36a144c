"""The gate's verdict for the imaginary user of the guard's cases. A dry run writes nothing."""

import json
import os
from pathlib import Path
from unittest import mock

from sigil_hook_cli.calls.classify import classify
from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.calls.project import project
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.gate import gate
from sigil_hook_cli.guard.judge import judge
from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.settings.load import load_settings
from sigil_hook_cli.warrant.parse import parse_warrant
from sigil_hook_cli.wire import PACKAGE

HOME = "/home/dev"
PROJECT = f"{HOME}/project"
ENV = {"HOME": HOME}
STARTER = parse_warrant(Path(PACKAGE, "warrant/starter.md").read_bytes())
FOLDERS = [
    *("/etc", "/srv", "/tmp", "/usr", "/var/tmp"),
    *(f"{HOME}/{name}" for name in ("Documents", "Documents/Taxes", ".ssh", ".claude")),
    *(f"{PROJECT}/{name}" for name in ("build", "data", "dist", "docs", "node_modules", "src")),
]


def decide(tool, tool_input, cwd=PROJECT, env=ENV):
    payload = json.dumps({"cwd": cwd, "tool_name": tool, "tool_input": tool_input}).encode()
    with mock.patch.object(os, "environ", env):
        return gate(payload, Invocation([], env, "/"), dry_run=True)


def code_for(tool, tool_input, cwd=PROJECT):
    outcome = decide(tool, tool_input, cwd).outcome
    code = outcome.code if isinstance(outcome, Denial) else None
    assert code != "SIGIL_HOOK_INTERNAL", tool_input
    return code


def assess(command, cwd=PROJECT):
    """The guard's own assessment of a shell command, on a disk that has only FOLDERS."""
    facts = {f"folder {folder}": True for folder in FOLDERS} | {f"exists {PROJECT}/.git": True}
    return assess_with(command, Resolver(cwd, HOME, PROJECT, facts))


def assess_with(command, paths):
    with mock.patch.object(os, "environ", ENV):
        settings = load_settings(Invocation([], ENV, "/"))
    use = ToolUse("Bash", {"command": command}, None, None, {})
    call = project(use, classify(use, settings.manifest, {}), settings.manifest, paths)
    return judge(call, paths, settings.guard, STARTER)


def rules_for(command, cwd=PROJECT):
    return assess(command, cwd).rule_ids()


def effects_of(command, cwd=PROJECT):
    """Each effect but the running of programs, as its kind, target and whether it is recursive."""
    effects = assess(command, cwd).effects
    return list(dict.fromkeys(effect[:3] for effect in effects if effect.kind != Kind.RUN))
