"""`apply_patch`, which Codex puts on the PATH of the commands that it runs."""

import re

from sigil_hook_cli.calls import patch
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.guard.model.text import UNKNOWN, plain
from sigil_hook_cli.guard.programs.run import Program, Run

_ADDED_FILE = r"(?m)^\*\*\* Add File: (.*)\n((?:\+.*\n)*)"


def _apply_patch(run: Run) -> None:
    text = plain(run.args[0] if run.args else run.stdin)
    if not re.search(r"(?i)file\s*:", text):
        return
    try:
        changes = patch.changes(text)
    except Denial:
        run.process.trace.problems.append("its patch has a header with no path, or too many files")
        return
    added = {path: re.sub(r"(?m)^\+", "", body) for path, body in re.findall(_ADDED_FILE, text)}
    for change in changes:
        path = str(change["path"])
        if change["operation"] == "delete":
            run.deletes(run.process.expand_home(path))
        else:
            run.writes(path, added.get(path, UNKNOWN))


PROGRAMS: dict[str, Program] = dict.fromkeys(["apply_patch", "applypatch"], _apply_patch)
