"""Reading a program's options."""

import pytest

from sigil_hook_cli.guard.programs.arguments import Options, gnu

DECLARED = "-f|--force --force-with-lease=? -e|--exclude= -i|--in-place=? --arg== -Logfile="


@pytest.mark.parametrize(
    ("line", "options", "operands"),
    [
        ("-fe a b", [("-f", ""), ("-e", "a")], ["b"]),
        ("-feab c", [("-f", ""), ("-e", "ab")], ["c"]),
        ("a --exclude -f", [("-e", "-f")], ["a"]),
        ("--ex=a=b", [("-e", "a=b")], []),
        ("-i a -i.bak", [("-i", ""), ("-i", ".bak")], ["a"]),
        ("--arg a b c", [("--arg", "b")], ["c"]),
        ("-Logfile a", [("-Logfile", "a")], []),
        ("--force --force-w", [("-f", ""), ("--force-with-lease", "")], []),
        ("--forc", [("--forc", "")], []),
        ("- -- -f", [], ["-", "-f"]),
        ("-e", [("-e", "")], []),
    ],
)
def test_options_are_read_by_their_first_spellings(line, options, operands):
    arguments = gnu(DECLARED).read(line.split())
    assert (arguments.options, arguments.operands) == (options, operands)


def test_abbreviations_are_taken_only_where_declared():
    assert not Options(DECLARED).read(["--ex", "a"]).has("--exclude")


def test_a_negation_takes_back_only_what_came_before():
    options = Options(DECLARED, negates=True)
    assert not options.read(["-f", "--no-force"]).has("-f")
    assert options.read(["--no-force", "-f"]).has("--force")


def test_a_wrappers_options_end_at_its_first_operand():
    assert Options(DECLARED, in_order=True).read(["-f", "a", "-e"]).operands == ["a", "-e"]


def test_without_clusters_one_dash_starts_a_long_option():
    assert Options("--out=", clusters=False).read(["-out", "a"]).last("--out") == "a"


def test_a_sequence_keeps_operands_among_options():
    found = Options(DECLARED).in_sequence(["a", "-e", "b", "c", "--", "-f"])
    assert found == [("", "a"), ("-e", "b"), ("", "c"), ("", "-f")]


@pytest.mark.parametrize(
    ("line", "expected"),
    [("-f --help a", True), ("--version", True), ("a --help", False), ("-e --help", False)],
)
def test_help_counts_only_before_the_first_operand(line, expected):
    assert Options(DECLARED).asks_for_help(line.split()) is expected
