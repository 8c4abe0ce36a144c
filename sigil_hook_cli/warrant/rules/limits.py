"""`soft_limits` and `execution_limits`. They say what a call costs; the caller keeps the totals."""

import hashlib
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from sigil_hook_cli.calls.model import MODEL_INFERENCE
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.warrant.rules import amounts
from sigil_hook_cli.warrant.rules.judged_intent import JudgedIntent, as_text

_ONE_CALL = Decimal(1)
_DIGEST_LENGTH = 32
_WINDOW_SECONDS = {"day": 86_400, "hour": 3_600}
_SPANS = {
    "day": "for today. It resets at 00:00 UTC",
    "hour": "for this hour. It resets on the hour, UTC",
    "task": "for this task",
}
_CODES = {
    "soft_limits": Code.AGGREGATE_LIMIT_EXCEEDED,
    "execution_limits": Code.LOOP_LIMIT_EXCEEDED,
}
# Block, key, parsed field, window.
_CALL_LIMITS = (
    ("soft_limits", "daily_tool_calls", "dailyToolCalls", "day"),
    ("execution_limits", "max_tool_calls_per_task", "maxToolCallsPerTask", "task"),
    ("execution_limits", "max_tool_calls_per_hour", "maxToolCallsPerHour", "hour"),
)
# Key, parsed field, reported field, code.
_MODEL_BUDGETS = (
    (
        "max_model_tokens_per_task",
        "maxModelTokensPerTask",
        "total_tokens",
        Code.MODEL_TOKEN_LIMIT_EXCEEDED,
    ),
    (
        "max_model_spend_usd_per_task",
        "maxModelSpendUsdPerTask",
        "estimated_spend_usd",
        Code.MODEL_SPEND_LIMIT_EXCEEDED,
    ),
)


class Charge(NamedTuple):
    """What a call adds to one counter. It is denied if the total would then exceed `limit`."""

    counter: str  # holds no policy hash, so editing a Warrant resets nothing
    amount: Decimal
    limit: Decimal
    expires: float | None  # when the counter may be forgotten; None for a task
    code: Code
    message: str
    rule: str
    is_count: bool = True  # it counts calls, and is not a sum of amounts

    def added_to(self, total: Decimal) -> Decimal:
        """Return the new total, exactly. A plain `+` would round it to 28 digits."""
        return amounts.EXACT.add(total, self.amount)


def charges(call: JudgedIntent, block: str, now: float, eth: Decimal | None) -> Iterator[Charge]:
    """Yield the call's charges under one of the two blocks. Denies if one cannot be worked out."""
    limits = call.policy[block]
    if call.action == MODEL_INFERENCE:
        _check_model_budgets(call, limits)
    else:
        for owner, key, field, window in _CALL_LIMITS:
            if owner == block and field in limits and (window != "task" or _task(call)):
                yield _charge(call, now, block, key, window, _ONE_CALL, limits[field])
    if eth is not None and "dailyEvmLimitEth" in limits:
        limit = amounts.from_number(limits["dailyEvmLimitEth"])
        charge = _charge(call, now, block, "daily_evm_limit_eth", "day", eth, limit)
        yield charge._replace(is_count=False)
    for name, cap in limits.get("caps", {}).items():
        if call.entry_for_action([cap["action"]]):
            yield _cap_charge(call, now, name, cap)


def _cap_charge(call: JudgedIntent, now: float, name: str, cap: JsonObject) -> Charge:
    def missing(key: str, what: str) -> Denial:
        message = f"A cap in the Warrant needs {what}, which this call does not have."
        return Denial(
            Code.AGGREGATE_FIELD_MISSING,
            message,
            rule=call.rule("soft_limits", f"cap.{name}.{key}"),
        )

    if cap["window"] == "task" and not _task(call):
        raise missing("window", "a task id")
    if "maxCount" in cap:
        key, amount, limit = "max_count", _ONE_CALL, cap["maxCount"]
    else:
        usd = amounts.from_text(call.field(cap["amountField"].removeprefix("intent.")))
        if usd is None:
            raise missing("amount_field", 'an amount as a plain decimal string such as "12.50"')
        key, amount, limit = "max_sum_usd", usd, cap["maxSumUsd"]
    charge = _charge(call, now, "soft_limits", f"cap.{name}.{key}", cap["window"], amount, limit)
    charge = charge._replace(is_count="maxCount" in cap)
    if "groupBy" not in cap:
        return charge
    group = call.field(cap["groupBy"].removeprefix("intent."))
    if group is None:
        raise missing("group_by", "a field to group by")
    return charge._replace(counter=f"{charge.counter}/group:{_digest(as_text(group))}")


def _charge(
    call: JudgedIntent,
    now: float,
    block: str,
    key: str,
    window: str,
    amount: Decimal,
    limit: int | str | Decimal,
) -> Charge:
    if window == "task":
        bucket, expires = _digest(_task(call)), None
    else:
        seconds = _WINDOW_SECONDS[window]
        number = int(now // seconds)
        bucket, expires = str(number), float((number + 1) * seconds)
    return Charge(
        counter=f"{key}/{window}:{bucket}",
        amount=amount,
        limit=Decimal(limit),
        expires=expires,
        code=_CODES[block],
        message=f"The call would exceed a limit that the Warrant sets {_SPANS[window]}.",
        rule=call.rule(block, key, limit),
    )


def _check_model_budgets(call: JudgedIntent, limits: JsonObject) -> None:
    """Compare the host's running totals with the model budgets. Nothing is counted here."""
    for key, field, reported, code in _MODEL_BUDGETS:
        if field not in limits:
            continue
        rule = call.rule("execution_limits", key, limits[field])
        used = _usage(call.field(f"metadata.model_usage.{reported}"))
        if used is None:
            message = f"The Warrant needs metadata.model_usage.{reported}, a number of 0 or more."
            raise Denial(Code.MODEL_USAGE_UNAVAILABLE, message, rule=rule)
        if used > Decimal(limits[field]):
            raise Denial(code, "The task has exceeded the Warrant's model budget.", rule=rule)


def _usage(value: Any) -> Decimal | None:
    if type(value) not in (int, float):
        return amounts.from_text(value)
    used = amounts.from_number(value)
    return used if used.is_finite() and used >= 0 else None


def _task(call: JudgedIntent) -> str:
    return call.intent.get("task_id") or ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:_DIGEST_LENGTH]
