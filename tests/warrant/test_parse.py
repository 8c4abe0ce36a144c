import pytest

from sigil_hook_cli.warrant.model import Line
from sigil_hook_cli.warrant.parse import parse_warrant

EVM = "allowed_actions: a\nallowed_chains: 1\n"


def block(name, body, version="2.3.0"):
    return parse_warrant(f"version: {version}\n## {name}\n{body}".encode()).policy.get(name)


def test_an_empty_file_is_a_policy_with_no_blocks():
    warrant = parse_warrant(b"")
    assert (warrant.policy, warrant.version, warrant.lines) == ({"version": "0.0.0"}, (0, 0), ())


def test_lines_keep_their_numbers_and_find_their_keys():
    warrant = parse_warrant(
        b"# Title\nowner: me\nVersion: 02.1.9\n<!-- a\nb -->\n## Tool_Calls\n"
        b"  bash.blocked_commands: 'a', b\r\n## custom\ndeny_if.intent.path contains .env\n"
        b"## signature\nsigil-sig: abc\n"
    )
    assert (warrant.policy["version"], warrant.version) == ("02.1.9", (2, 1))
    assert [line.number for line in warrant.lines] == [2, 3, 6, 7, 8, 9, 10, 11]
    assert warrant.lines[0] == Line(2, None, "", "", "owner: me")
    assert warrant.lines[3].value == "'a', b"
    assert warrant.line_of("tool_calls", "bash.blocked_commands") == 7
    assert warrant.line_of("tool_calls", "") == 6
    assert warrant.line_of("custom", warrant.policy["custom"]["rules"][0]["name"]) == 9
    assert warrant.line_of("mcp", "allowed_tools") is None


@pytest.mark.parametrize(
    ("name", "body", "field", "stored"),
    [
        ("tool_calls", "allowed: a, ' b ',, a, c # why", "allowed", ["a", " b ", "a", "c # why"]),
        ("tool_calls", 'allowed: "a,b"', "allowed", ['"a', 'b"']),
        ("tool_calls", "allowed: \u3000a\x85\ufeff", "allowed", ["a\x85"]),
        ("tool_calls", "allowed: a<!--\U0001f600-->b", "allowed", ["a" + " " * 9 + "b"]),
        ("tool_calls", "bash.blocked_commands:", "bashBlockedCommands", []),
        ("tool_calls", "http.allowed_hosts: *.A.com., *.a.com", "httpAllowedHosts", ["*.a.com"]),
        ("tool_calls", "require_approval: ' a ', a, b*", "requireApproval", ["a", "b*"]),
        ("git", "protected_refs: 'a', b*, b*", "protectedRefs", ["'a'", "b*"]),
        ("repository", "roots: ., /, /a/b", "roots", [".", "/", "/a/b"]),
        ("soft_limits", "daily_tool_calls: " + "0" * 5000 + "7", "dailyToolCalls", 7),
        ("soft_limits", "daily_evm_limit_eth: 1.5ETH", "dailyEvmLimitEth", 1.5),
        ("evm", EVM, "maxTransactionEth", 5),
        ("evm", EVM + "max_transaction_eth: .5e1,5", "maxTransactionEth", 5),
        ("evm", "allowed_actions: a\nallowed_chains: 1, base, 0xa, ' 2x'", "allowedChains", [1, 2]),
        ("evm", EVM + 'chain_actions:\n\t"01": a, b # why', "chainActions", {"1": ["a", "b"]}),
        (
            "evm",
            EVM + "token.t.addresses: 0xA\ntoken.T.addresses: 0xa, 0xB",
            "tokenRules",
            {"T": {"addresses": ["0xa", "0xb"]}},
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_stored_values(name, body, field, stored):
    assert block(name, body)[field] == stored


def test_old_versions_read_loosely():
    assert block("soft_limits", "daily_tool_calls: 2,500", "1.0.0") == {"dailyToolCalls": 2}
    assert not block("tool_calls", "email.require_approval: yes", "1.0.0")["emailRequireApproval"]


def test_only_an_empty_profile_is_kept():
    assert [block(name, "") for name in ("tool_calls", "custom", "git")] == [None, None, {}]


def test_custom_rules_keep_their_order_and_merge():
    rules = block(
        "custom",
        "allow_only[action= a:b* ].intent.x attested prefix : p, p\n"
        "deny_if.y\tequals  'a\u00a0b, c'\n"
        "allow_only[action=a:b*].x attested starts_with: q\n"
        "allow_only.x equals: r, r\n"
        'deny_string: ""',
    )["rules"]
    assert rules == [
        {
            "name": "allow_only[action=a:b*].x",
            "type": "allow_field",
            "fieldPath": "x",
            "values": ["p", "q"],
            "actionScope": "a:b*",
            "attested": True,
            "operator": "starts_with",
        },
        {
            "name": "deny_if.y.equals:a\u00a0b, c",
            "type": "field",
            "fieldPath": "y",
            "operator": "equals",
            "value": "a\u00a0b, c",
        },
        {"name": "allow_only.x", "type": "allow_field", "fieldPath": "x", "values": ["r", "r"]},
        {"name": "deny_string:", "type": "deny_string", "value": ""},
    ]


@pytest.mark.parametrize(
    "line",
    ["Versioning: x", "Session: x", "Version history", "- allowed: a", "---", "##git", "\t## git"],
)
def test_prose_and_near_headings_are_ignored(line):
    assert parse_warrant(f"{line}\nversion: 2.1.0".encode()).policy == {"version": "2.1.0"}
