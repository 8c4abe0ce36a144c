"""Calls whose verdict depends on what is on disk, each judged in a home folder of its own."""

import pytest

from sigil_hook_cli.core.verdicts import Denial
from tests.support import scene

FILES = ("reading.jsonl", "projects.jsonl", "deletions.jsonl")
CASES = [case for name in FILES for case in scene.load_cases(name)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: str(case["tool_input"])[:70])
def test_scene(case, tmp_path):
    home = tmp_path.resolve() / "dev"
    scene.build(home, case)
    decision = scene.judge_in(home, case)
    assert decision.assessment.rule_ids() == case.get("rules", [])
    assert isinstance(decision.outcome, Denial) == (case["expect"] == "deny")


LOSSES = [case for case in scene.load_cases("loss.jsonl") if case["expect"] != "undo"]


@pytest.mark.parametrize("case", LOSSES, ids=lambda case: str(case["tool_input"])[:70])
def test_what_is_at_stake_decides(case, tmp_path):
    home = tmp_path.resolve() / "dev"
    scene.build(home, case)
    outcome = scene.judge_in(home, case).outcome
    is_held = isinstance(outcome, Denial) and outcome.code.startswith("SIGIL_GUARD_")
    assert is_held if case["expect"] == "deny" else not isinstance(outcome, Denial)
