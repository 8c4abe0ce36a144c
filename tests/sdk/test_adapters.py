import asyncio
import json
from typing import Annotated

import pytest
from anthropic.types import ToolResultBlockParam, ToolUseBlock
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import InjectedToolArg, Tool, tool
from pydantic import TypeAdapter

from sigil_hook_cli.sdk import FRAMEWORKS, Config, agentpay, anthropic, claude_agent, openrouter
from sigil_hook_cli.sdk.langchain import SigilMiddleware, guard_tool
from tests.support.user import reason_in

HARMFUL = "git push -f"  # only ever handed to tools that do nothing


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def code_in(text):
    return json.loads(text)["sigil_error_code"]


def test_anthropic(user):
    block = ToolUseBlock(type="tool_use", id="t1", name="bash", input={"command": "ls"})
    assert anthropic.check_tool_use(block) is None
    block.input = {"command": HARMFUL}
    refusal = asyncio.run(anthropic.check_tool_use_async(block))
    assert TypeAdapter(ToolResultBlockParam).validate_python(refusal)["tool_use_id"] == "t1"
    assert refusal["is_error"] and code_in(refusal["content"]) == "SIGIL_GUARD_REMOTE_HISTORY"
    assert anthropic.check_tool_use({"id": "t2"})


def test_the_claude_agent_hook_denies_even_when_a_callback_fails(user):
    hook = claude_agent.pre_tool_use_hook(Config(on_denied=lambda *_: 1 / 0))
    answers = [asyncio.run(hook(json.loads(user.bash(x)), "t", {})) for x in ("ls", HARMFUL)]
    assert answers[0] == {} and reason_in(json.dumps(answers[1]))


def test_openrouter(sign):
    def gate(arguments):
        call = {"id": "c1", "function": {"name": "run", "arguments": arguments}}
        return openrouter.gate_tool_call(call, actions={"run": "bash"})

    gated = gate('{"command": "ls"}')
    assert gated and (gated.name, gated.args, gated.tool_result) == ("run", {"command": "ls"}, None)
    assert (sign.requests[0]["framework"], sign.requests[0]["intent"]["action"]) == (
        "openrouter",
        "bash",
    )
    for broken in ('{"command": "ls"', '{"command": "ls", "command": "id"}', "[]", ""):
        gated = gate(broken)
        assert not gated and gated.tool_result["tool_call_id"] == "c1"
        assert code_in(gated.tool_result["content"]) == "SIGIL_INPUT_MALFORMED"


def test_agentpay(sign):
    transfer = {"recipient": "0xabc", "amount": "1.5", "token": "USD1", "chainId": "0x38"}
    assert agentpay.check_transfer(transfer | {"txCommit": "1" * 64, "memo": "MARK"})
    assert agentpay.check_transfer(transfer | {"walletAction": "bash"}, tx_commit="2" * 64)
    first, second = sign.requests
    assert (first["framework"], first["chainId"]) == ("agentpay", 56) and "MARK" not in str(first)
    sent = [first["intent"][key] for key in ("action", "targetAddress", "amount", "token")]
    assert sent == ["wallet.transfer", "0xabc", "1.5", "USD1"] and first["txCommit"] != "1" * 64
    assert (second["txCommit"], second["intent"]["action"]) == ("2" * 64, "wallet.bash")


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("form", ["middleware", "wrapper"])
def test_a_langchain_agent(user, form, is_async):
    ran = []

    @tool
    def run(command: str) -> str:
        """Stands for a shell."""
        ran.append(command)
        return "done"

    calls = [{"name": "run", "args": {"command": x}, "id": x} for x in ("ls", HARMFUL)]
    model = Scripted(messages=iter([AIMessage("", tool_calls=calls), AIMessage("end")]))
    if form == "middleware":
        agent = create_agent(model, [run], middleware=[SigilMiddleware(actions={"run": "bash"})])
    else:
        agent = create_agent(model, [guard_tool(run, action="bash")])
    asked = ({"messages": [("user", "go")]}, {"configurable": {"thread_id": "thread-1"}})
    state = asyncio.run(agent.ainvoke(*asked)) if is_async else agent.invoke(*asked)
    done, refused = state["messages"][2:4]
    assert (ran, done.content, refused.status) == (["ls"], "done", "error")
    assert code_in(refused.content) == "SIGIL_GUARD_REMOTE_HISTORY"
    assert [entry["session"] for entry in user.entries()] == ["thread-1"] * 2


def test_a_langchain_tool_on_its_own(user):
    plain = guard_tool(Tool(name="terminal", func=str.upper, description="Stands for a shell."))
    assert plain.invoke("ls") == "LS"
    assert code_in(plain.invoke(HARMFUL)) == "SIGIL_GUARD_REMOTE_HISTORY"

    @tool
    def bash(command: str, store: Annotated[object, InjectedToolArg]) -> str:
        """Stands for a shell."""
        return command

    assert guard_tool(bash).invoke({"command": "ls", "store": object()}) == "ls"


def test_the_registry_has_sigils_frameworks():
    ids = """agent-hooks anthropic-sdk eliza langchain openclaw nemoclaw ironclaw hermes codex
    cowork openrouter agentpay"""
    assert FRAMEWORKS.keys() >= set(ids.split())
