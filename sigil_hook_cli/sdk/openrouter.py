"""For OpenRouter, and any other API with OpenAI-style tool calls. Typed objects or plain."""

import contextlib
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, NamedTuple

from sigil_hook_cli.formats import strict_json
from sigil_hook_cli.sdk.config import Config
from sigil_hook_cli.sdk.questions import Question, member, tool_question
from sigil_hook_cli.sdk.result import Result, rejection_text
from sigil_hook_cli.sdk.usage import budget_question, plain, record_model_usage
from sigil_hook_cli.wire import MAX_PAYLOAD_BYTES

FRAMEWORK = "openrouter"
_MILLIONTH = Decimal("0.000001")


class GatedCall(NamedTuple):
    """True only if the tool may run."""

    result: Result
    name: str
    args: Any  # as they were judged, so run the tool with these
    tool_result: dict[str, Any] | None  # the message to send the model instead

    def __bool__(self) -> bool:
        return self.approved

    @property
    def approved(self) -> bool:
        return self.result.allowed


def gate_tool_call(
    call: object, config: Config | None = None, *, actions: Mapping[str, str] | None = None
) -> GatedCall:
    """Judge a tool call. `actions` says what a tool of yours is, such as {"run": "bash"}."""
    question = _question(call, config, actions or {})
    return _gated(call, question, question.ask())


async def gate_tool_call_async(
    call: object, config: Config | None = None, *, actions: Mapping[str, str] | None = None
) -> GatedCall:
    question = _question(call, config, actions or {})
    return _gated(call, question, await question.ask_async())


def record_and_check_budget(
    response: object, config: Config | None = None, *, task_id: str | None = None
) -> Result:
    """Add a completion's usage to the task's totals, then check them against the budget."""
    return _recorded(response, config, task_id).ask()


async def record_and_check_budget_async(
    response: object, config: Config | None = None, *, task_id: str | None = None
) -> Result:
    return await _recorded(response, config, task_id).ask_async()


def _question(call: object, config: Config | None, actions: Mapping[str, str]) -> Question:
    function = member(call, "function")
    name, arguments = str(member(function, "name") or ""), member(function, "arguments")
    if isinstance(arguments, str):
        # Text that does not parse stays text, which the gate refuses and records.
        with contextlib.suppress(ValueError):
            text = arguments.strip() or "{}"
            arguments = strict_json.parse_object(text.encode(), max_bytes=MAX_PAYLOAD_BYTES)
    tool = actions.get(name, name)
    return tool_question(tool, arguments, config, FRAMEWORK, toolCallId=member(call, "id"))


def _gated(call: object, question: Question, result: Result) -> GatedCall:
    refusal = None
    if not result.allowed:
        content = rejection_text(result)
        refusal = {"role": "tool", "tool_call_id": member(call, "id"), "content": content}
    name = member(member(call, "function"), "name")
    return GatedCall(result, name, question.payload["params"], refusal)


def _recorded(response: object, config: Config | None, task_id: str | None) -> Question:
    usage = member(response, "usage")
    counts = {
        "input_tokens": member(usage, "prompt_tokens") or member(usage, "input_tokens"),
        "output_tokens": member(usage, "completion_tokens") or member(usage, "output_tokens"),
        "total_tokens": member(usage, "total_tokens"),
        "estimated_spend_usd": _dollars(member(usage, "cost")),
    }
    if all(count is None for count in counts.values()):
        # The totals now fall short, so they are not reported, and any budget denies.
        return budget_question(config, task_id, None, FRAMEWORK)
    names = {name: member(response, name) for name in ("provider", "model")}
    totals = record_model_usage(config, task_id=task_id, **names, **counts)
    return budget_question(config, task_id, totals, FRAMEWORK)


def _dollars(cost: Any) -> Any:
    """Exact ties round up, as in Sigil's clients. Anything else is for the validation to refuse."""
    if type(cost) in (int, float) and 0 <= cost < 1e21:
        return plain(abs(Decimal(cost)).quantize(_MILLIONTH, ROUND_HALF_UP))
    return cost
