"""Puts a program's question to the gate, from plain or async code."""

import asyncio
import inspect
import json
import os
import sys
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial, as_denial
from sigil_hook_cli.sdk.config import Config
from sigil_hook_cli.sdk.result import Intent, Result
from sigil_hook_cli.wire import PROGRAM_HOST

if sys.platform != "win32":  # the gate needs POSIX, and `Config.invocation` denies before it
    from sigil_hook_cli.gate import gate

_DEFAULTS = Config()


class Question(NamedTuple):
    payload: Mapping[str, Any]
    config: Config | None
    framework: str | None = None
    host: str = PROGRAM_HOST

    def ask(self) -> Result:
        result = self._decide()
        pending = self._call_back(result)
        if inspect.iscoroutine(pending):
            pending.close()
            raise TypeError("An async callback needs the async form of this function.")
        return result

    async def ask_async(self) -> Result:
        result = await asyncio.to_thread(self._decide)
        if inspect.isawaitable(pending := self._call_back(result)):
            await pending
        return result

    def _decide(self) -> Result:
        config = self.config or _DEFAULTS
        try:
            invocation = config.invocation(self.host, self.framework)
            decision = gate(self._encode(config), invocation)
        except Exception as error:
            return Result(as_denial(error))
        task = decision.call.task_id if decision.call else decision.session  # as it was judged
        evidence = decision.evidence
        return Result(
            decision.outcome, evidence.policy_hash, task, evidence.waived, evidence.response_policy
        )

    def _encode(self, config: Config) -> bytes:
        payload = dict(self.payload)
        if config.cwd and not payload.get("cwd"):
            payload["cwd"] = os.fspath(config.cwd)
        if self.host == PROGRAM_HOST:  # a real host's payload has its session already
            payload["task_id"] = config.task(payload.pop("taskId", None) or payload.get("task_id"))
        try:
            return json.dumps(payload, default=_as_json).encode()
        except (TypeError, ValueError, RecursionError) as error:
            raise Denial(Code.INPUT_MALFORMED, f"The call is not JSON: {error}.") from None

    def _call_back(self, result: Result) -> object:
        config, denial = self.config or _DEFAULTS, result.outcome
        if not isinstance(denial, Denial):
            callback = config.on_error if result.waived else None
        elif result.decision == "PENDING":
            callback = config.on_pending
        else:
            callback = config.on_error if denial.code.is_fault else config.on_denied
        return callback(self.payload, result) if callback else None


def tool_question(
    name: object, arguments: object, config: Config | None, framework: str | None, **more: Any
) -> Question:
    """Build the question for a tool call. All that the model wrote goes under `params`."""
    return Question({"name": name, "params": arguments, **more}, config, framework)


def check_intent(intent: Intent | Mapping[str, Any], config: Config | None = None) -> Result:
    """Judge and record an intent that the program wrote. Every error comes back as a denial."""
    return Question(intent, config).ask()


async def check_intent_async(
    intent: Intent | Mapping[str, Any], config: Config | None = None
) -> Result:
    return await Question(intent, config).ask_async()


def check_tool_call(
    name: str, arguments: Mapping[str, Any], config: Config | None = None
) -> Result:
    """Judge and record a model's tool call. Only its projection leaves this process."""
    return tool_question(name, arguments, config, None).ask()


async def check_tool_call_async(
    name: str, arguments: Mapping[str, Any], config: Config | None = None
) -> Result:
    return await tool_question(name, arguments, config, None).ask_async()


def member(source: object, name: str) -> Any:
    """Read a member of a mapping or of a typed object. Frameworks hand over both."""
    return source.get(name) if isinstance(source, Mapping) else getattr(source, name, None)


def _as_json(value: object) -> object:
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"it holds a {type(value).__name__}")
