"""With both hook and proxy, Sign is asked once, and about the tool's real name."""

import pytest

from tests.support.proxied import Client, answer
from tests.support.response_policy import texts

ARGUMENTS = {"say": [answer(texts("done"))]}


def list_tools(client, *names):
    said = answer({"tools": [{"name": name} for name in names]})
    params = {"arguments": {"say": [said]}}
    client.send({"jsonrpc": "2.0", "id": "list", "method": "tools/list", "params": params})
    assert "tools" in client.line()


def hook(user, name, host="claude-code", **more):
    payload = user.payload(name, ARGUMENTS, toolName=name, params=ARGUMENTS, **more)
    assert user.code(payload, "--host", host) is None


def call(client, tool):
    client.send(client.request(tool, ARGUMENTS))
    assert "done" in client.line()


def actions(sign):
    return [request["intent"]["action"] for request in sign.requests]


@pytest.mark.parametrize(
    ("host", "server", "tool", "spelt"),
    [
        ("claude-code", "demo", "get.page", "mcp__demo__get_page"),
        ("claude-code", "a.b__c", "é/x-y", "mcp__a_b__c____x-y"),
        ("codex", "my.srv", "read", "mcp__my_srv__read"),
        ("hermes", "my-srv", "get-page", "mcp__my_srv__get_page"),
        ("openclaw", "demo", "get.page", "demo__get-page"),
    ],
)
def test_a_respelt_tool(user, sign, host, server, tool, spelt):
    with Client(user, f"--server-id={server}") as client:
        list_tools(client, "other", tool)
        hook(user, spelt, host)
        call(client, tool)
    assert actions(sign) == [f"mcp.{server}.{tool}"]
    assert user.run("log", "replay").stdout == "1 same, 0 different, 1 skipped.\n"


def test_an_answer_about_one_tool_is_not_used_for_its_namesake(user, sign):
    with Client(user) as client:
        list_tools(client, "get.page", "get_page")
        hook(user, "mcp__demo__get_page")
        call(client, "get.page")
    assert actions(sign) == ["mcp.demo.get_page", "mcp.demo.get.page"]


def test_a_name_is_learnt_from_a_call_and_forgotten_with_the_proxy(user, sign):
    with Client(user) as client:
        call(client, "get.page")
        hook(user, "mcp__demo__get_page")
        hook(user, "mcp__demo__get_page", mcp_server={"name": "Other"})
    hook(user, "mcp__demo__get_page")
    assert actions(sign) == ["mcp.demo.get.page"] * 2 + ["mcp.demo.get_page"] * 2
    with Client(user) as client:
        list_tools(client, "read")
        assert len(list(user.ledger.with_name("mcp-tools").iterdir())) == 1
