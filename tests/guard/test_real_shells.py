"""The reader beside the real bash and zsh."""

import shutil

import pytest

from tests.support.installed_scripts import installed_scripts, problems_in
from tests.support.real_shells import SHELLS, RealShells
from tests.support.shell_programs import Programs
from tests.support.vectors import lacking

PROGRAMS_PER_TEST = 25


@pytest.fixture
def shells(tmp_path):
    if missing := [name for name in SHELLS if not shutil.which(name)]:
        lacking(f"it needs {missing[0]}")
    return RealShells(tmp_path)


@pytest.mark.parametrize("first_seed", range(0, 12 * PROGRAMS_PER_TEST, PROGRAMS_PER_TEST))
def test_every_argument_list_is_predicted_or_marked_unknown(shells, first_seed):
    for seed in range(first_seed, first_seed + PROGRAMS_PER_TEST):
        code = Programs(seed).program()
        assert shells.unforeseen(code, (seed % 8, ~seed % 8)) == [], code
    # A reader that knew nothing would never be wrong.
    assert shells.counts["unknown"] < 0.15 * shells.counts["predicted"]


def test_the_comparison_can_fail(shells):
    code = "record known; echo 'record hidden' | tr -d x | sed s/x/y/ > f; sh f"
    assert shells.unforeseen(code, [0]) == [(shell, ("hidden",)) for shell in SHELLS]


def test_the_scripts_on_this_machine_are_read_in_full():
    scripts = installed_scripts()
    if len(scripts) < 200:
        pytest.skip("this machine has too few scripts for a share to mean anything")
    unread = {path: found for path, text in scripts.items() if (found := problems_in(text))}
    assert len(unread) <= 0.02 * len(scripts), unread
