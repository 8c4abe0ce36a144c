"""Tables of shell commands, with the rules that they break. Nothing here runs one.

A line is `allow`, or rule ids with commas between, and then the command. ⏎ is a line break. A
command must break the rules that its line names, and may break others too, but for `unreadable`.
"""

from pathlib import Path

import pytest

from tests.support.guarded import rules_for

CASES = [
    pytest.param(*line.replace("⏎", "\n").split(" ", 1), id=f"{path.stem}:{number}")
    for path in sorted(Path(__file__).with_name("commands").glob("*.txt"))
    for number, line in enumerate(path.read_text().split("\n"), 1)
    if line and not line.startswith("#")
]


@pytest.mark.parametrize(("expected", "command"), CASES)
def test_command(expected, command):
    broken = rules_for(command)
    if expected == "allow":
        assert broken == []
    else:
        assert set(expected.split(",")) <= set(broken)
        assert ("unreadable" in broken) == ("unreadable" in expected)
