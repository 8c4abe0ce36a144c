"""Model budgets. Only the program that calls a model knows its usage, so it keeps the totals."""

import re
import threading
import time
from collections import OrderedDict
from decimal import Context, Decimal
from typing import Any

from sigil_hook_cli.calls.model import MODEL_INFERENCE
from sigil_hook_cli.formats.canon import MAX_SAFE_INTEGER
from sigil_hook_cli.sdk.config import Config
from sigil_hook_cli.sdk.questions import Question
from sigil_hook_cli.sdk.result import Result

Usage = dict[str, Any]

LIFETIME_SECONDS = 24 * 3600
_SPEND = "estimated_spend_usd"
_EXACT = Context(prec=200)

_lock = threading.Lock()
_totals: OrderedDict[str, tuple[float, Usage]] = OrderedDict()  # least recently updated first


def record_model_usage(
    config: Config | None = None,
    *,
    task_id: str | None = None,
    provider: str | None = None,
    model: str | None = None,
    input_tokens: int | None = None,
    output_tokens: int | None = None,
    total_tokens: int | None = None,
    estimated_spend_usd: str | None = None,
) -> Usage:
    """Add one model call to its task's totals, and return them. A bad value records nothing."""
    tokens = {"input_tokens": _count(input_tokens), "output_tokens": _count(output_tokens)}
    tokens["total_tokens"] = sum(tokens.values()) if total_tokens is None else _count(total_tokens)
    spend = None if estimated_spend_usd is None else _dollars(estimated_spend_usd)
    task = (config or Config()).task(task_id)
    with _lock:
        totals = _current(task) or {}
        totals |= {
            key: name for key, name in {"provider": provider, "model": model}.items() if name
        }
        totals |= {key: _count(totals.get(key, 0) + count) for key, count in tokens.items()}
        if spend is not None and _SPEND in totals:
            spend = plain(_EXACT.add(Decimal(totals[_SPEND]), Decimal(spend)))
        if spend is not None:
            totals[_SPEND] = spend
        _totals[task] = time.time(), totals
        _totals.move_to_end(task)
    return dict(totals)


def get_model_usage(config: Config | None = None, *, task_id: str | None = None) -> Usage | None:
    with _lock:
        return _current((config or Config()).task(task_id))


def clear_model_usage(config: Config | None = None, *, task_id: str | None = None) -> None:
    with _lock:
        _totals.pop((config or Config()).task(task_id), None)


def check_model_budget(config: Config | None = None, *, task_id: str | None = None) -> Result:
    """Ask whether the task's recorded totals are within the Warrant's budget."""
    usage = get_model_usage(config, task_id=task_id)
    return budget_question(config, task_id, usage).ask()


async def check_model_budget_async(
    config: Config | None = None, *, task_id: str | None = None
) -> Result:
    usage = get_model_usage(config, task_id=task_id)
    return await budget_question(config, task_id, usage).ask_async()


def budget_question(
    config: Config | None, task_id: str | None, usage: Usage | None, framework: str | None = None
) -> Question:
    intent = {"action": MODEL_INFERENCE, "chain_id": 1, "task_id": task_id}
    return Question(intent | {"model_usage": usage}, config, framework)


def plain(amount: Decimal) -> str:
    """Write a number with no exponent, and no zeros at the end of a fraction."""
    return format(amount.normalize(_EXACT), "f")


def _current(task: str) -> Usage | None:
    oldest_kept = time.time() - LIFETIME_SECONDS
    while _totals and next(iter(_totals.values()))[0] < oldest_kept:
        _totals.popitem(last=False)
    return dict(_totals[task][1]) if task in _totals else None


def _count(value: Any) -> int:
    if value is None:
        return 0
    if type(value) not in (int, float) or not 0 <= value <= MAX_SAFE_INTEGER or value % 1:
        raise ValueError("A token count must be a whole number from 0 to 2^53-1.")
    return int(value)


def _dollars(text: Any) -> str:
    if not isinstance(text, str) or not re.fullmatch(r"(0|[1-9][0-9]{0,79})(\.[0-9]{1,6})?", text):
        raise ValueError('The spend must be text with at most 6 decimals, such as "0.25".')
    return text
