"""The plan for a call in a throw-away home, whose project is `home/project`."""

import functools
import os
import time
from unittest import mock

from sigil_hook_cli.backups.plan import plan_for
from sigil_hook_cli.calls.classify import classify
from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.calls.project import project
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.judge import read
from sigil_hook_cli.settings.load import load_settings
from tests.support.guarded import ENV


@functools.cache
def _manifest():
    with mock.patch.object(os, "environ", ENV):
        return load_settings(Invocation([], ENV, "/")).manifest


def losses(home, tool_input, tool="Bash"):
    paths = Resolver(f"{home}/project", str(home), f"{home}/project")
    use = ToolUse(tool, tool_input, None, None, {})
    reading = read(project(use, classify(use, _manifest(), {}), _manifest(), paths), paths)
    assert not reading.problems
    return [effect for effect in reading.effects if effect.destroys()], paths


def planned(home, command):
    """Whether each file of the plan is required, by its path from the project."""
    plan = plan_for(*losses(home, {"command": command}), time.monotonic() + 60, f"{home}/state")
    return {os.path.relpath(path, home / "project"): needed for path, needed in plan.files}


def put(folder, files):
    """Make files, links (`-> target`) and folders (`name/`)."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            path.mkdir(exist_ok=True)
        elif text.startswith("-> "):
            path.symlink_to(text[3:])
        else:
            path.write_text(text)
