import json

from tests.support.guarded import code_for
from tests.support.vectors import vector_path


def test_ordinary_work_is_not_blocked():
    lines = vector_path("ordinary-commands/commands.jsonl").read_bytes().splitlines()
    codes = [
        code_for("Bash", {"command": case["command"]}, case.get("cwd", "/home/dev/project"))
        for case in map(json.loads, lines)
    ]
    # Two restore a whole folder, which could lose work.
    assert [code for code in codes if code] == ["SIGIL_GUARD_DISCARD"] * 2
