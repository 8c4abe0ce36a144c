"""For LangChain agents and tools. Needs the `langchain` extra."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool

from sigil_hook_cli.sdk.config import Config
from sigil_hook_cli.sdk.questions import Question, tool_question
from sigil_hook_cli.sdk.result import Result, rejection_text

T = TypeVar("T", bound=BaseTool)


class SigilMiddleware(AgentMiddleware):
    """Judges every tool call of an agent. List it last, after any that changes a call.

    `actions` says what a tool of yours is, such as {"run": "bash"}. A thread is a task.
    """

    def __init__(
        self, config: Config | None = None, *, actions: Mapping[str, str] | None = None
    ) -> None:
        super().__init__()
        self._config, self._actions = config, actions or {}

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]
    ) -> Any:
        result = self._question(request).ask()
        return handler(request) if result else _refusal(result, request.tool_call["id"])

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        result = await self._question(request).ask_async()
        return await handler(request) if result else _refusal(result, request.tool_call["id"])

    def _question(self, request: ToolCallRequest) -> Question:
        call = request.tool_call
        name = self._actions.get(call["name"], call["name"])
        return _question(name, call["args"], call["id"], request.runtime.config, self._config)


def guard_tool(tool: T, config: Config | None = None, *, action: str | None = None) -> T:
    """Have one tool judged however it is invoked. It is changed in place, and returned."""
    run, arun = tool.run, tool.arun
    # Such as the graph's state: these come from LangChain and not the model, and are not JSON.
    injected = tool.get_input_jsonschema().get("properties", {}).keys() - tool.args.keys()

    def question(given: Any, options: dict[str, Any]) -> Question:
        if isinstance(given, dict):
            arguments = {key: value for key, value in given.items() if key not in injected}
        else:
            arguments = {next(iter(tool.args), "input"): given}
        call_id, runnable = options.get("tool_call_id"), options.get("config")
        return _question(action or tool.name, arguments, call_id, runnable, config)

    def guarded_run(tool_input: Any, *more: Any, **options: Any) -> Any:
        if result := question(tool_input, options).ask():
            return run(tool_input, *more, **options)
        return _refusal(result, options.get("tool_call_id"))

    async def guarded_arun(tool_input: Any, *more: Any, **options: Any) -> Any:
        if result := await question(tool_input, options).ask_async():
            return await arun(tool_input, *more, **options)
        return _refusal(result, options.get("tool_call_id"))

    vars(tool).update(run=guarded_run, arun=guarded_arun)  # pydantic refuses to set a method
    return tool


def _question(
    name: str, arguments: object, call_id: str | None, runnable: Any, config: Config | None
) -> Question:
    thread = (runnable or {}).get("configurable", {}).get("thread_id")
    task = (config and config.task_id) or (thread and str(thread))
    return tool_question(name, arguments, config, None, toolCallId=call_id, task_id=task or None)


def _refusal(result: Result, call_id: str | None) -> ToolMessage | str:
    text = rejection_text(result)
    return text if call_id is None else ToolMessage(text, tool_call_id=call_id, status="error")
