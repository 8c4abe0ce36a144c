import contextlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigil_hook_cli.calls.classify import ToolSetting
from sigil_hook_cli.calls.manifest import host_names, load_manifest
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.local.warrant_file import read_warrant
from sigil_hook_cli.settings.load import STARTER_WARRANT
from sigil_hook_cli.warrant.lint.report import check_warrant

TOOLS = "version: 2.1.0\n## tool_calls\n"
COMMANDS = TOOLS + "bash.blocked_commands: "
CUSTOM = "version: 2.1.0\n## custom\n"
EVM = "## evm\nallowed_actions: wallet.transfer\n"


def check(text, host="claude-code", tools=None):
    return check_warrant(text.encode(), load_manifest(host), tools or {})


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (COMMANDS + "mkfs, zebra # why", "trailing-comment"),
        (COMMANDS + "zebra\t#why", "trailing-comment"),
        (CUSTOM + 'deny_string: "zebra" # a "b"', "trailing-comment"),
        (CUSTOM + "deny_if.command matches zebra[a-z] # why", "trailing-comment"),
        (COMMANDS + "[zebra, halt]", "brackets"),
        (COMMANDS + "[zebra]", "brackets"),
        (CUSTOM + "deny_if.command: contains zebra", "colon"),
        (CUSTOM + 'deny_string: ["zebra", "b"]', "brackets"),
        (COMMANDS + "mkfs, \u201czebra\u201d", "smart-quotes"),
        (COMMANDS + "zebra \u2014force", "smart-quotes"),
        (COMMANDS + "`zebra`, `halt`", "backticks"),
        (COMMANDS + '"zebra, b", c', "comma"),
        (CUSTOM + r"allow_only.command matches: ^zebra\d{1,3}$", "comma"),
        (COMMANDS + "zebra; halt", "separator"),
        (COMMANDS + '"zebra" "halt"', "separator"),
        (CUSTOM + 'deny_string: "zebra", "b"', "separator"),
        (TOOLS + "file_write.blocked_paths: /zebra ~/.ssh", "separator"),
        (TOOLS + "web_fetch.blocked_domains: zebra.test b.test", "separator"),
        ("version: 2.0.0\n## mcp\nblocked_tools: zebra drop", "separator"),
        ('version: 2.1.0\n## git\nprotected_refs: "zebra"', "quotes"),
        (CUSTOM + 'deny_string: "<!-- zebra -->"', "html-comment"),
        ("## tool_calls\nemail.require_approval: yes", "boolean"),
        ("## soft_limits\ndaily_tool_calls: 2,500", "number"),
        (EVM + "allowed_chains: 1\nmax_transaction_eth: 2,5", "number"),
        (EVM + "allowed_chains: 1, zebra, 0xa", "chain-id"),
        ("- deny_string: zebra", "rule-in-preamble"),
        ("1. `deny_if.command contains zebra`", "rule-in-preamble"),
        ("bash.blocked_comands: zebra", "rule-in-preamble"),
        ("* allowed: bash, zebra", "rule-in-preamble"),
        (TOOLS + "zebra: 1", "syntax"),
        (TOOLS + 'require_shim: it\'s "zebra"; zebra', "syntax"),
        (TOOLS + "## zebra's", "syntax"),
    ],
)
def test_a_lost_rule_is_refused_without_quoting_it(text, kind):
    line = text.count("\n") + 1
    assert [(f.kind, f.line) for f in check(text) if f.level == "error"] == [(kind, line)]
    with pytest.raises(Denial) as refused:
        read_warrant(text.encode(), "w.md")
    assert refused.value.code == "SIGIL_WARRANTY_INVALID"
    assert f"line {line}: " in refused.value.message
    assert "zebra" not in refused.value.message
    assert ("zebra" in refused.value.rule) == ("zebra" in text)


@pytest.mark.parametrize(
    "text",
    [
        CUSTOM + 'deny_string: "a # b"\ndeny_string: [REDACTED]\ndeny_string: \' OR 1=1',
        CUSTOM + "deny_if.command matches [a-z]+\ndeny_if.command matches ^[ #]x{1,3}",
        CUSTOM + "allow_only.command matches: [a-z], [0-9]\nallow_only.url: #general, #random",
        CUSTOM + 'deny_string: "password": "x"\ndeny_string: C#\ndeny_string: a <!-- it\'s -->',
        COMMANDS + '[ -f, sudo rm, "a # b", echo "x # y", :(){ :|:& };:, -d ]',
        COMMANDS + "[ -f x ]",
        COMMANDS + "while true; do",
        COMMANDS + "git push origin main",
        TOOLS + "file_write.blocked_paths: ~/My Documents/\nweb_fetch.blocked_domains: [::1]",
        "Allowed: whatever the team needs\nlast_updated: today\n- Note: see deny_string: below",
        "deny_if rules match text.\nRoots: our history\nSee https://example.test: it helps",
        "<!--\ndeny_string: x\n-->\n# deny_string: y",
        EVM + "allowed_chains: 1 # main\nmax_transaction_eth: 2 ETH\nchain_actions:\n 1: a # b c",
    ],
)
def test_legitimate_text_loads(text):
    assert read_warrant(text.encode(), "w.md").source == text.encode()
    assert [found for found in check(text) if found.level == "error"] == []


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        (TOOLS + "allowed: bash", "omitted-action", "Read, Glob, Grep"),
        (TOOLS + "allowed: Read", "never-triggers", "write file_read"),
        (TOOLS + "require_approval: bash", "sign-refuses", "allowed"),
        (CUSTOM + "deny_if.metadata.tolName contains x", "never-triggers", "metadata.toolName?"),
        (CUSTOM + "allow_only.metadata.job_type: a", "always-denies", "every one is denied"),
        (CUSTOM + "allow_only.command: ls", "always-denies", "file_read"),
        (CUSTOM + "deny_if.command matches (", "regex", "'('"),
        (CUSTOM + "require_shim: true", "always-denies", "shim"),
        (CUSTOM + "<!-- a\ndeny_string: x -->", "commented-out", "not enforced"),
        ("version: 2.1.0\n## repository", "always-denies", "bash, file_write"),
        ("## soft_limits\ndaily_tool_calls: 5", "never-triggers", "2.0"),
        ("## execution_limits\nmax_model_tokens_per_task: 5", "model-budget", "usage"),
        ("", "empty", "no rules"),
        (COMMANDS + "halt, curl * | sh", "notation", "under Sign"),
        (TOOLS + "web_fetch.blocked_domains: bad.*", "notation", "under Sign"),
        (
            "version: 2.0.0\n## mcp\nallowed_tools: *\nrequire_approval: true",
            "notation",
            "every tool",
        ),
        ("version: 2.0.0\n## mcp\nblocked_tools: gh/delete", "notation", "server.tool"),
        (CUSTOM + "deny_if.command matches /halt/s", "notation", "slashes"),
    ],
)
def test_findings(text, kind, words):
    assert any(f.kind == kind and words in f"{f.cause} {f.fix}" for f in check(text))


def test_stars_and_slashes_that_are_meant_get_no_warning():
    text = (
        COMMANDS + 'rm -rf *, rm -rf /*, rm .*, "a*"\nweb_fetch.blocked_domains: *.a.test, *\n'
        "## mcp\nblocked_tools: gh.*, delete_*\n## custom\ndeny_if.path matches /etc/"
    )
    assert {"notation", "syntax"}.isdisjoint(found.kind for found in check(text))


def test_a_withheld_argument_comes_with_the_line_that_exposes_it():
    text = CUSTOM + "allow_only[action=mcp.chat.post].metadata.arguments.channel: #general"
    (found,) = [found for found in check(text) if found.line == 3]
    assert '"mcp__chat__post" = { arguments = ["channel"] }' in found.fix
    tools = {
        "mcp__chat__post": ToolSetting(arguments=("channel",)),
        "Deploy": ToolSetting("governed"),
    }
    assert [found for found in check(text, tools=tools) if found.line == 3] == []


@pytest.mark.parametrize("host", host_names())
def test_the_starter_is_clean(host):
    findings = check(Path(STARTER_WARRANT).read_text(), host)
    assert [found for found in findings if found.level != "note"] == []


@given(
    st.sampled_from(["", COMMANDS, CUSTOM + "deny_string: ", CUSTOM + "allow_only.url matches: "]),
    st.text("a1 ,;#[](){}\"'`\\\u201c:<!->\n", max_size=12),
)
def test_whatever_the_hook_refuses_is_an_error_in_check(start, value):
    is_loaded = False
    with contextlib.suppress(Denial):
        is_loaded = bool(read_warrant((start + value).encode(), "w.md"))
    errors = [f for f in check(start + value) if f.level == "error" and f.kind != "regex"]
    assert is_loaded == (not errors)
