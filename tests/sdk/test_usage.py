import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from sigil_hook_cli import sdk
from sigil_hook_cli.sdk import openrouter, record_model_usage, usage

BUDGET = """version: 2.0.0
## execution_limits
max_model_tokens_per_task: 100
max_model_spend_usd_per_task: 0.30
"""


@pytest.fixture
def task():
    return sdk.Config(task_id=str(uuid.uuid4()))


def test_sums_are_exact_across_threads(task):
    def record(_):
        record_model_usage(task, input_tokens=1, output_tokens=2, estimated_spend_usd="0.10")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(record, range(1000)))
    tokens = {"input_tokens": 1000, "output_tokens": 2000, "total_tokens": 3000}
    assert sdk.get_model_usage(task) == tokens | {"estimated_spend_usd": "100"}
    assert sdk.get_model_usage(task, task_id="another") is None


@pytest.mark.parametrize(
    "bad",
    [
        *({"input_tokens": count} for count in (-1, 1.5, True, "1", 2**53)),
        *({"estimated_spend_usd": spend} for spend in (0.1, "01", "0.1234567", "1.", "-1")),
    ],
)
def test_a_bad_report_records_nothing(task, bad):
    with pytest.raises(ValueError, match="must be"):
        record_model_usage(task, output_tokens=1, **bad)
    assert sdk.get_model_usage(task) is None


def test_totals_are_dropped_after_a_day(task, monkeypatch):
    record_model_usage(task, input_tokens=1)
    tomorrow = time.time() + usage.LIFETIME_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert sdk.get_model_usage(task) is None


def test_the_local_authority_enforces_both_limits(user, task):
    user.use_warrant(BUDGET)
    assert sdk.check_model_budget(task).error_code == "SIGIL_MODEL_USAGE_UNAVAILABLE"
    for _ in range(3):
        record_model_usage(task, input_tokens=10, estimated_spend_usd="0.1")
        assert sdk.check_model_budget(task)
    record_model_usage(task, estimated_spend_usd="0.000001")
    result = sdk.check_model_budget(task)
    assert result.error_code == "SIGIL_MODEL_SPEND_LIMIT_EXCEEDED"
    assert sdk.build_rejection_context(result)["sigil_task_id"] == task.task_id
    sdk.clear_model_usage(task)
    record_model_usage(task, total_tokens=101, estimated_spend_usd="0")
    assert sdk.check_model_budget(task).error_code == "SIGIL_MODEL_TOKEN_LIMIT_EXCEEDED"
    assert "does not enforce" in user.run("doctor").stdout


def test_what_sign_is_told(sign, task):
    assert sdk.check_model_budget(task)
    counts = {"prompt_tokens": 3, "completion_tokens": None, "cost": 0.0078125}
    assert openrouter.record_and_check_budget({"model": "m", "usage": counts}, task)
    bare, told = sign.requests
    assert bare["intent"] == {"action": "model.inference", "task_id": task.task_id}
    assert (told["framework"], told["chainId"]) == ("openrouter", 1)
    assert told["intent"]["metadata"]["model_usage"] == {
        "model": "m",
        "input_tokens": 3,
        "output_tokens": 0,
        "total_tokens": 3,
        "estimated_spend_usd": "0.007813",
    }
