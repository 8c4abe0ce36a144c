"""For a `tool_use` block of Anthropic's Messages API, typed or plain."""

from typing import Literal, TypedDict

from sigil_hook_cli.sdk.config import Config
from sigil_hook_cli.sdk.questions import Question, member, tool_question
from sigil_hook_cli.sdk.result import Result, rejection_text


class ToolResult(TypedDict):
    type: Literal["tool_result"]
    tool_use_id: str
    content: str
    is_error: bool


def check_tool_use(block: object, config: Config | None = None) -> ToolResult | None:
    """Return None if the tool may run, else the block to send the model as its result."""
    return _refusal(block, _question(block, config).ask())


async def check_tool_use_async(block: object, config: Config | None = None) -> ToolResult | None:
    return _refusal(block, await _question(block, config).ask_async())


def _question(block: object, config: Config | None) -> Question:
    name, arguments = member(block, "name"), member(block, "input")
    return tool_question(name, arguments, config, None, toolCallId=member(block, "id"))


def _refusal(block: object, result: Result) -> ToolResult | None:
    if result.allowed:
        return None
    content = rejection_text(result)
    return ToolResult(
        type="tool_result", tool_use_id=member(block, "id"), content=content, is_error=True
    )
