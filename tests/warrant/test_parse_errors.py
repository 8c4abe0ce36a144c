import pytest

from sigil_hook_cli.warrant.lines import MAX_WARRANT_BYTES
from sigil_hook_cli.warrant.model import WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant

RESPONSE = (
    "## mcp\nallowed_tools: t\nresponse.http_tools: t\n"
    "response.deterministic_ruleset: sof-response-rules-v1\n"
)
EVM = "## evm\nallowed_actions: a\nallowed_chains: 1\n"


def refusal(data):
    with pytest.raises(WarrantError) as caught:
        parse_warrant(data)
    return caught.value


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("version: 2.0.0", "already set on line 1"),
        ("verison: 2.0.0", "mistyped version"),
        ("versio 2.0.0", "mistyped version"),
        ("versions = 2", "mistyped version"),
        ("- **Version**: 2.0.0", "mistyped version"),
        ("allowed : bash", "outside any block"),
        ("token.T.decimals: 6", "outside any block"),
        ("deny_if.path contains x", "outside any block"),
        ("<!-- open", "close it with -->"),
        ("# note\r## git", "U+000D"),
        ("##", "no name"),
        ("  ## git", "indented"),
        ("## tool_call", "did you mean tool_calls?"),
        ("## git\n## GIT", "already on line 2"),
        ("## signature", "sign the file"),
        ("## signature\nsigil-sig: a\n# note", "nothing else"),
        ("## tool_calls\nallowed: a\n- b", "one line with commas"),
        ("## tool_calls\nalowed: a", "did you mean allowed?"),
        ("## tool_calls\nallowed : a", "space before the colon"),
        ("## tool_calls\ndeny_string: a", "move it under ## custom"),
        ("## tool_calls\nallowed: a\nallowed: b", "already set on line 3"),
        ("## tool_calls\nhttp.allowed_hosts: https://a.com", "no scheme"),
        ("## tool_calls\nhttp.method_rules.*.deny: true", "has no key"),
        ("## custom\ndeny_if.path contains: x", "no colon"),
        ("## custom\nallow_only.intent.: x", "malformed rule"),
        ("## custom\nallow_only.x: a\nallow_only.x contains: b", "make the two agree"),
        ('## custom\nresponse.deny_string: "a"', "covers no tool"),
        ("## mcp\nblocked_tools: a*, ab*, c*\nallowed_tools: b, ac", "'ac' is both"),
        (RESPONSE + "response.scanner.required: true", "all or none"),
        (RESPONSE + "response.observe_until: 2027-02-30T00:00:00Z", "real UTC time"),
        (RESPONSE + "response.scanner.min_confidence: 0.50", "trailing zero"),
        ("## soft_limits\ndaily_tool_calls: \u0661", "digits only"),
        ("## soft_limits\ndaily_tool_calls: " + "9" * 5000, "whole number"),
        ("## soft_limits\ndaily_evm_limit_eth: 9223372036854.775808", "an amount"),
        ("## soft_limits\ndaily_tool_calls: 1\ncap.a.max_count: 1", "window and an action"),
        (EVM + "max_transaction_eth: 1e999", "finite"),
        (EVM + "chain_actions:\nrequire_shim: true\n  1: a", "directly below"),
        ("## filesystem\nblocked_paths: *.pem", "very end"),
        ("## repository\nroots: /a/../b", "absolute path"),
        ("## git\nallowed_operations: add\nrequire_approval: commit", "not allowed"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_last_line_is_named(text, words):
    error = refusal(f"version: 2.3.0\n{text}".encode())
    assert str(error) == f"line {text.count(chr(10)) + 2}: {error.problem}"
    assert words in error.problem
    assert len(error.problem) < 400


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("version: 2.4.0", 1, "newer than 2.3"),
        ("version: '2.0.0'", 1, "three numbers"),
        ("## mcp\nallowed_tools: a", 1, "version: 2.0.0"),
        ("## custom\nallow_only.x equals: a", 2, "version: 2.0.0"),
        ("version: 2.1.0\n" + RESPONSE, 4, "version: 2.2.0"),
    ],
)
def test_versions(text, line, words):
    error = refusal(text.encode())
    assert error.line == line
    assert words in error.problem


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_named(encoding):
    assert "UTF-16" in refusal("version: 2.0.0\n".encode(encoding)).problem


def test_invalid_utf_8_is_located():
    assert str(refusal(b"\n\n# caf\xe9")).startswith("line 3: the byte 0xe9 is not valid UTF-8")


def test_the_size_limit_is_exact():
    assert parse_warrant(b"#" * MAX_WARRANT_BYTES).lines == ()
    error = refusal(b"#" * (MAX_WARRANT_BYTES + 1))
    assert (error.line, str(error)) == (None, error.problem)
    assert "1 MiB" in error.problem
