"""A PreToolUse hook for the Claude Agent SDK, which runs Claude Code and so has its tools."""

from collections.abc import Awaitable, Callable
from typing import Any

from sigil_hook_cli.core.verdicts import Denial, as_denial
from sigil_hook_cli.hosts.claude_code.answers import ANSWERS
from sigil_hook_cli.sdk.config import Config
from sigil_hook_cli.sdk.questions import Question

Hook = Callable[[Any, str | None, Any], Awaitable[Any]]


def pre_tool_use_hook(config: Config | None = None) -> Hook:
    """Register it as `HookMatcher(hooks=[hook], timeout=30, on_failure="block")`."""

    async def hook(payload: Any, tool_use_id: str | None, context: Any) -> dict[str, Any]:
        try:
            outcome = (await Question(payload, config, host="claude-code").ask_async()).outcome
        except Exception as error:  # from a callback; by default the SDK would run the tool
            outcome = as_denial(error)
        return ANSWERS.deny_object(outcome) if isinstance(outcome, Denial) else {}

    return hook
