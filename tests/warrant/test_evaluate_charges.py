"""What a call costs under the limit blocks."""

from decimal import Decimal

from sigil_hook_cli.warrant.evaluate import evaluate
from sigil_hook_cli.warrant.parse import parse_warrant

MIDNIGHT = 86_400 * 20_000
LIMITS = """version: 2.0.0
## tool_calls
allowed: bash, file_read
## evm
allowed_actions: wallet.transfer
allowed_chains: 1
token.USDC.decimals: 6
## soft_limits
"""
CALLS = """daily_tool_calls: 3
## execution_limits
max_tool_calls_per_task: 4
max_tool_calls_per_hour: 5
"""
CAP = "cap.c.window: day\ncap.c.action: bash\n"


def charges(text, action="bash", now=MIDNIGHT, **fields):
    warrant = parse_warrant((LIMITS + text).encode())
    intent = {"action": action, **fields}
    return evaluate(warrant, intent, chain_id=1, now=now, spellings=lambda path: [path]).charges


def test_windows_are_utc_buckets_or_tasks():
    found = [(c.limit, c.expires) for c in charges(CALLS, task_id="t", now=MIDNIGHT + 10)]
    assert found == [(3, MIDNIGHT + 86_400), (4, None), (5, MIDNIGHT + 3_600)]


def test_an_edit_keeps_the_counters_and_a_new_hour_does_not():
    day, task, hour = charges(CALLS, task_id="t")
    later = charges(CALLS.replace("3", "9"), task_id="t", now=MIDNIGHT + 3_600)
    assert [c.counter for c in later[:2]] == [day.counter, task.counter]
    assert later[2].counter != hour.counter


def test_what_is_not_counted():
    assert [c.limit for c in charges(CALLS)] == [3, 5]
    assert charges(CALLS, "model.inference", task_id="t") == ()
    assert charges(CAP + "cap.c.max_count: 1", "file_read") == ()


def test_each_group_has_a_short_counter_of_its_own():
    text = CAP + "cap.c.max_count: 1\ncap.c.group_by: command"
    (long,), (short,) = charges(text, command="x" * 9_999), charges(text, command="x")
    assert long.counter != short.counter
    assert len(long.counter) == len(short.counter)


def test_sums_are_exact():
    text = CAP + "cap.c.max_sum_usd: 10.50\ncap.c.amount_field: amount"
    (tiny,) = charges(text, amount="0." + "0" * 40 + "1")
    assert tiny.added_to(Decimal("10.50")) > tiny.limit


def test_the_daily_eth_limit_counts_eth_alone():
    text = "daily_evm_limit_eth: 0.1"
    (wei,) = charges(text, "wallet.transfer", amount="1")
    assert (wei.amount, wei.limit) == (Decimal("1e-18"), Decimal("0.1"))
    assert charges(text, "wallet.transfer", amount="1", token="USDC") == ()
