"""Each case that expects `undo` passes the hook, is really run, and is really undone."""

import pytest

from tests.support import scene

CASES = [
    case
    for case in scene.load_cases("loss.jsonl") + scene.load_cases("reports.jsonl")
    if case["expect"] == "undo" and case["kind"] != "script on disk, then run"
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: str(case["tool_input"])[:70])
def test_all_work_comes_back(case, user):
    scene.build(user.home, case)
    before = scene.work(user.home)
    env = {"CLAUDE_PROJECT_DIR": str(user.project)} | case.get("env", {})
    assert user.hook(scene.payload_for(user.home, case), env=env) is None
    scene.perform(user.home, case)
    assert before - scene.work(user.home), "the call destroyed nothing"
    result = user.run("undo", "last", "--yes")
    assert result.returncode == 0, result.stdout + result.stderr
    assert before - scene.work(user.home) == set()
