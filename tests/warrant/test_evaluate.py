"""Each rule of a Warrant, from its text to the verdict."""

import os

import pytest

from sigil_hook_cli.core.verdicts import Denial, Permit
from sigil_hook_cli.warrant.evaluate import (
    BlockedPaths,
    blocked_domain_rule,
    evaluate,
    mcp_arguments_named,
)
from sigil_hook_cli.warrant.parse import parse_warrant

TOOLS = "## tool_calls\nallowed: bash, file_read, file_write, web_fetch, http, email.send\n"
CUSTOM = TOOLS + "## custom\n"
MCP = "## mcp\nallowed_servers: git*\n"
EVM = "## evm\nallowed_actions: wallet.transfer, contract.call\nallowed_chains: 1, 10\n"
USDC = EVM + "token.USDC.decimals: 6\ntoken.USDC.max_transaction: 100\n"
HOLD = "consensus_require_hold: true\n"
SOFT = TOOLS + "## soft_limits\n"
SUM = SOFT + (
    "cap.pay.max_sum_usd: 10.50\ncap.pay.window: task\ncap.pay.action: ba*\n"
    "cap.pay.amount_field: intent.metadata.arguments.usd\n"
    "cap.pay.group_by: metadata.arguments.who\n"
)
EXECUTION = TOOLS + "## execution_limits\n"
REFUSED = "TOOL_CALL_NOT_ALLOWED"
SCHEMA = "VALIDATION_ERROR_SCHEMA"
SHIM = "PROVENANCE_REQUIRED"


def spellings(text):
    path = os.path.normpath(os.path.join("/project", text.replace("~", "/home/me", 1)))
    return [path, os.path.realpath(path)]


def warrant(text, version="2.1.0"):
    return parse_warrant(f"version: {version}\n{text}".encode())


def judge(text, intent, version="2.1.0", chain_id=1):
    parsed = warrant(text, version)
    return evaluate(parsed, intent, chain_id=chain_id, now=0, spellings=spellings)


def outcome(text, intent, **options):
    try:
        return "hold" if judge(text, intent, **options).hold_rule else "allow"
    except Denial as denial:
        return denial.code.removeprefix("SIGIL_").removeprefix("POLICY_VIOLATION_")


def bash(command="ls", **metadata):
    return {"action": "bash", "command": command, "metadata": metadata}


def write(path):
    return {"action": "file_write", "path": path}


def fetch(url):
    return {"action": "web_fetch", "url": url}


def http(url="https://a.test/", method="GET"):
    return {"action": "http", "url": url, "method": method}


def mail(to):
    return {"action": "email.send", "to": to}


def tool(server, name):
    return {"action": f"mcp.{server}.{name}", "metadata": {"serverId": server, "toolName": name}}


def send(amount, **fields):
    return {"action": "wallet.transfer", "amount": amount, **fields}


def model(**usage):
    return {"action": "model.inference", "metadata": {"model_usage": usage}}


def pay(usd, who="a", task="t"):
    return {**bash(arguments={"usd": usd, "who": who}), "task_id": task}


RULES = {
    TOOLS: [
        (bash(), "allow"),
        ({}, SCHEMA),
        (bash(["ls"]), SCHEMA),
        (http(method="get"), SCHEMA),
        (http(None), SCHEMA),
        (fetch("no url"), SCHEMA),
        ({"action": "agent_spawn"}, REFUSED),
        (tool("github", "x"), REFUSED),
        (send("1"), "ACTION_NOT_ALLOWED"),
    ],
    "": [(bash(), REFUSED), (model(), "allow")],
    TOOLS + "bash.blocked_commands: mkfs": [
        (bash("sudo mkfs.ext4"), "BLOCKED_COMMAND"),
        (bash(None), "BLOCKED_COMMAND"),
        (bash("MKFS"), "allow"),
    ],
    TOOLS + "web_fetch.blocked_domains: Evil.test., *.w.test, bücher.test, 127.0.0.1, ::1": [
        (fetch("https://a.EVIL.test.:8/"), "BLOCKED_DOMAIN"),
        (http("https://evil.test"), "BLOCKED_DOMAIN"),
        (fetch("https://a.w.test"), "BLOCKED_DOMAIN"),
        (fetch("https://xn--bcher-kva.test"), "BLOCKED_DOMAIN"),
        (fetch("http://0x7f.1"), "BLOCKED_DOMAIN"),
        (fetch("http://[0::1]"), "BLOCKED_DOMAIN"),
        (fetch(""), "BLOCKED_DOMAIN"),
        (fetch("https://w.test"), "allow"),
        (fetch("https://notevil.test/evil.test"), "allow"),
        ({"action": "web_fetch"}, "allow"),
    ],
    TOOLS + "file_write.blocked_paths: /srv, ~/.ssh/, secrets/": [
        (write("/srvx"), "BLOCKED_PATH"),
        (write("/tmp/../srv/a"), "BLOCKED_PATH"),
        (write("/home/me/.ssh"), "BLOCKED_PATH"),
        (write("/project/secrets/a"), "BLOCKED_PATH"),
        (write(None), "BLOCKED_PATH"),
        (write("/home/me/.sshx"), "allow"),
        (write("/a/srv"), "allow"),
        ({"action": "file_read", "path": "/srv"}, "allow"),
    ],
    TOOLS + "http.allowed_methods: GET, PUT\nhttp.blocked_methods: PUT": [
        (http(), "allow"),
        (http(method="PUT"), REFUSED),
        (http(method="POST"), REFUSED),
    ],
    TOOLS + "http.allowed_hosts: *.a.test, b.test": [
        (http("https://x.y.a.test"), "allow"),
        (http("https://b.test"), "allow"),
        ({**http("https://a.test"), "host": "b.test"}, REFUSED),
        (fetch("https://c.test"), "allow"),
    ],
    TOOLS + "http.method_rules.PUT.deny: true\nhttp.method_rules.GET.require_query_matches: ^q=": [
        (http("https://a.test?q=1"), "allow"),
        (http("https://a.test?r=1"), REFUSED),
        (http(), REFUSED),
        (http(method="PUT"), REFUSED),
        (http(method="POST"), "allow"),
    ],
    TOOLS + "email.allowed_recipients: *@a.test\nemail.blocked_recipients: all@a.test": [
        (mail(["X@A.test", "Y <y@a.test>"]), "allow"),
        (mail("x@a.test; All <ALL@a.test>"), "BLOCKED_RECIPIENT"),
        (mail("x@b.test, x@a.test"), "RECIPIENT_NOT_ALLOWED"),
        (mail("x@b.test x@a.test"), "RECIPIENT_NOT_ALLOWED"),
        (mail("x@sub.a.test"), "RECIPIENT_NOT_ALLOWED"),
        (mail([]), "RECIPIENT_NOT_ALLOWED"),
        (mail(None), "RECIPIENT_NOT_ALLOWED"),
    ],
    TOOLS + "email.require_approval: true": [(mail("x@a.test"), "hold"), (bash(), "allow")],
    TOOLS + "require_approval: file_*, agent_spawn": [
        (write("/a"), "hold"),
        ({"action": "agent_spawn"}, REFUSED),
    ],
    TOOLS + "require_shim: true\n" + MCP: [(bash(), SHIM), (tool("git", "x"), "allow")],
    CUSTOM + "deny_string: KEY": [
        (bash(a=[{"b": "A_KEY"}]), "CUSTOM_RULE"),
        (bash(KEY=1), "allow"),
    ],
    CUSTOM + "deny_if.metadata.n equals 1": [(bash(n=1.0), "CUSTOM_RULE"), (bash(), "allow")],
    CUSTOM + "deny_if.metadata.n not_equals a": [(bash(), "CUSTOM_RULE"), (bash(n="a"), "allow")],
    CUSTOM + "deny_if.metadata.n.0 ends_with b": [(bash(n=["ab"]), "CUSTOM_RULE")],
    CUSTOM + "deny_if.path starts_with /admin": [(http("https://a.test/admin"), "CUSTOM_RULE")],
    CUSTOM + "deny_if.command matches ^l": [(bash(), "CUSTOM_RULE"), (bash("pwd"), "allow")],
    CUSTOM + "deny_if.command matches (": [(bash(), "CUSTOM_RULE")],
    CUSTOM + "allow_only.command matches: ls, (": [(bash(), "NOT_ON_ALLOWLIST")],
    CUSTOM + "allow_only.command: ls\ndeny_if.command contains pw": [
        (bash(), "allow"),
        (bash("pwd"), "CUSTOM_RULE"),
        (bash("ls -l"), "NOT_ON_ALLOWLIST"),
        (write("/a"), "NOT_ON_ALLOWLIST"),
    ],
    CUSTOM + "allow_only[action=file_*].path prefix: /a": [
        (bash(), "allow"),
        (write("/a/b"), "allow"),
        (write("/b"), "NOT_ON_ALLOWLIST"),
    ],
    CUSTOM + "allow_only.metadata.n attested: a": [(bash(n="a"), SHIM)],
    CUSTOM + "require_shim: true": [(bash(), SHIM)],
    CUSTOM + "require_approval: bash": [(bash(), "hold")],
    MCP + "allowed_tools: github.*, read\nblocked_tools: delete_*\nrequire_approval: merge": [
        (tool("github", "x"), "allow"),
        (tool("gitlab", "read"), "allow"),
        (tool("github", "merge"), "hold"),
        (tool("github", "delete_x"), REFUSED),
        (tool("gitlab", "x"), REFUSED),
        (tool("slack", "read"), REFUSED),
        ({"action": "mcp.github.x"}, SCHEMA),
    ],
    "## mcp\nblocked_tools: a.b": [(tool("a", "c"), "allow"), (tool("a", "b"), REFUSED)],
    MCP + "require_shim: true": [(tool("git", "x"), SHIM)],
    EVM + HOLD + "max_transaction_eth: 0.3\nconsensus_threshold_eth: 0.1": [
        (send("0.1"), "allow"),
        (send("0.3"), "hold"),
        (send("300000000000000000"), "hold"),
        (send("300000000000000001"), "AMOUNT_EXCEEDED"),
        (send("0.3" + "0" * 40 + "1"), "AMOUNT_EXCEEDED"),
        (send(None), "AMOUNT_REQUIRED"),
        *[(send(bad), "AMOUNT_INVALID") for bad in ("-1", "1e-999999", "1\n", "NaN", "9" * 99, 1)],
    ],
    EVM + "consensus_threshold_eth: 0.1": [(send("1.0"), "allow")],
    EVM + "chain_actions:\n  1: contract.call": [(send("1"), "ACTION_NOT_ALLOWED")],
    EVM.replace("1, 10", "10"): [(send("1"), "VALIDATION_ERROR_CHAIN_NOT_ALLOWED")],
    EVM + "require_shim: true": [(send("1"), SHIM)],
    EVM + "require_calldata_enrichment: true": [
        (send("1"), "allow"),
        (send("1", action="contract.call"), "CALLDATA_ENRICHMENT_REQUIRED"),
    ],
    USDC + HOLD + "token.USDC.consensus_threshold: 50": [
        (send("50.0", token="usdc"), "allow"),
        (send("100000000", token="USDC"), "hold"),
        (send("100000001", token="USDC"), "TOKEN_AMOUNT_EXCEEDED"),
        (send("-1", token="USDC"), "TOKEN_AMOUNT_INVALID"),
        (send("1", token="DAI"), "TOKEN_NOT_ALLOWED"),
    ],
    USDC + "token.USDC.addresses: 0xAb": [
        (send("1", token="0xaB", targetAddress="0xAB"), "allow"),
        (send("1", token="USDC", targetAddress="0xcd"), "TOKEN_NOT_ALLOWED"),
    ],
    USDC.replace("100", "lots"): [(send("1", token="USDC"), "TOKEN_AMOUNT_INVALID")],
    TOOLS + "## repository": [
        (bash(), "EXECUTION_BOUNDARY_REQUIRED"),
        (write("/a"), "EXECUTION_BOUNDARY_REQUIRED"),
        (fetch("https://a.test"), "allow"),
    ],
    TOOLS + "## filesystem\nactions: file.*": [(write("/a"), "EXECUTION_BOUNDARY_REQUIRED")],
    TOOLS + "## git": [(bash(), "GIT_METADATA_REQUIRED"), (write("/a"), "allow")],
    MCP + "## database\nactions: mcp.git.*": [(tool("git", "x"), "DATABASE_METADATA_REQUIRED")],
    SUM: [
        (pay("1.25"), "allow"),
        *[
            (intent, "AGGREGATE_FIELD_MISSING")
            for intent in (pay(1), pay("-1"), pay("1", who=None), pay("1", task=None))
        ],
    ],
    EXECUTION + "max_model_tokens_per_task: 10\nmax_model_spend_usd_per_task: 0.3": [
        (bash(), "allow"),
        (model(total_tokens=10, estimated_spend_usd=0.3), "allow"),
        (model(total_tokens=11, estimated_spend_usd="0"), "MODEL_TOKEN_LIMIT_EXCEEDED"),
        (model(total_tokens=1, estimated_spend_usd="0.31"), "MODEL_SPEND_LIMIT_EXCEEDED"),
        (model(total_tokens=-1, estimated_spend_usd="0"), "MODEL_USAGE_UNAVAILABLE"),
        (model(), "MODEL_USAGE_UNAVAILABLE"),
    ],
    EXECUTION + "require_shim: true": [(bash(), SHIM)],
    SOFT + "daily_tool_calls: 1\nrequire_approval: bash": [(bash(), "hold")],
}


@pytest.mark.parametrize(
    ("text", "intent", "expected"), [(text, *case) for text in RULES for case in RULES[text]]
)
def test_rule(text, intent, expected):
    assert outcome(text, intent) == expected


def test_only_the_operator_sees_the_rule():
    with pytest.raises(Denial) as caught:
        judge(TOOLS + "bash.blocked_commands: halt, mkfs", bash("mkfs"))
    assert caught.value.rule == "line 4: bash.blocked_commands: mkfs"
    assert "mkfs" not in str(caught.value)
    assert judge(TOOLS, bash()).permit == Permit("local", warrant(TOOLS).hash)


def test_older_versions():
    assert outcome(EVM, send(None), version="2.0.0") == "allow"
    assert judge(SOFT + "daily_tool_calls: 1", bash(), version="1.0.0").charges == ()


def test_lists_for_the_guard(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    text = f"file_write.blocked_paths: {tmp_path}/link/\nweb_fetch.blocked_domains: a.test"
    parsed = warrant(TOOLS + text)
    assert BlockedPaths(parsed, spellings).rule_for(f"{tmp_path}/real/x").startswith("line 4")
    assert BlockedPaths(parsed, spellings).rule_for(f"{tmp_path}/really") is None
    assert blocked_domain_rule(parsed, "X.A.test.").startswith("line 5")


def test_named_arguments():
    named = mcp_arguments_named(warrant(SUM + "## custom\ndeny_if.metadata.arguments.a.b equals c"))
    assert [each[:2] for each in named] == [("a", None), ("who", "ba*"), ("usd", "ba*")]
    assert named[1].rule == "line 9: cap.pay.group_by"
