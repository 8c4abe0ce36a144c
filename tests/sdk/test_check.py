import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from sigil_hook_cli import sdk
from sigil_hook_cli.sdk import Config, check_intent, check_tool_call
from tests.support.sign_double import SignDouble

LS = {"action": "bash", "command": "ls"}
TRANSFER = {"action": "wallet.transfer", "to": "0xabc", "amount": "1", "chain_id": 1}
OPEN = Config(fail_mode="open", timeout_ms=500)


@pytest.fixture(autouse=True)
def in_the_project(user, monkeypatch):
    monkeypatch.chdir(user.project)


@pytest.fixture
def sign_is_down(user, sign):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        user.use_sign(sign.info | {"origin": f"https://localhost:{closed.getsockname()[1]}"})
        yield


def test_local_verdicts_and_their_record(user):
    allowed = check_intent(LS)
    assert allowed and allowed.verified and allowed.decision == "ALLOWED"
    denied = asyncio.run(sdk.check_intent_async({"action": "bash", "command": "rm -rf ~"}))
    assert not denied and (denied.decision, denied.error_code) == ("DENIED", "SIGIL_GUARD_DELETE")
    assert sdk.build_rejection_context(denied)["sigil_action_taken"] == "halted"
    assert [entry["verdict"] for entry in user.entries()] == ["ALLOWED", "DENIED"]
    assert user.run("log", "replay").returncode == 0


@pytest.mark.parametrize(
    "intent",
    [
        {},
        None,
        {"action": "bash"},
        {"action": "bash", "comand": "ls", "command": "ls"},
        {"action": "bash", "command": ["ls"]},
        LS | {"metadata": {"x": object()}},
        LS | {"metadata": {"x": float("nan")}},
        LS | {"tx_commit": "0x1"},
    ],
)
def test_a_bad_intent_is_denied(intent):
    assert check_intent(intent).error_code.startswith(("SIGIL_INPUT_MALFORMED", "SIGIL_HOOK"))


def test_code_beats_the_settings_file(user):
    user.configure('authority = "local"')
    with SignDouble() as sign:
        names = ("api_key", "policy_hash", "ca_file")
        config = Config(api_url=sign.info["origin"], **{name: sign.info[name] for name in names})
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda _: check_intent(LS, config), range(40)))
        assert all(result.verified for result in results) and len(sign.requests) == 40
        assert sign.connections <= 8 and sign.info["api_key"] not in repr(config)
    assert user.run("log", "verify").returncode == 0


def test_each_result_has_its_one_callback(sign):
    seen = []
    names = ("on_denied", "on_pending", "on_error")
    config = Config(**{name: lambda asked, _, name=name: seen.append(name) for name in names})
    for marker in ("", "SIGN_DENY", "SIGN_HOLD", "SIGN_FAULT_http_500"):
        result = check_intent({"action": "bash", "command": f"echo {marker}"}, config)
        assert result.allowed == (not marker)
    assert tuple(seen) == names

    async def later(asked, result):
        seen.append(result.hold_id)

    held = {"action": "bash", "command": "echo SIGN_HOLD"}
    result = asyncio.run(sdk.check_intent_async(held, Config(on_pending=later)))
    context = sdk.build_rejection_context(result)
    assert (context["sigil_decision"], context["sigil_hold_id"]) == ("PENDING", seen[-1])


def test_fail_open_is_marked_and_skips_neither_guard_nor_ledger(user, sign_is_down):
    assert check_intent(LS).error_code == "SIGIL_UNREACHABLE"
    result = check_intent(LS, OPEN)
    assert result.allowed and result.fail_open and not result.verified
    assert not check_intent({"action": "bash", "command": "rm -rf ~"}, OPEN)
    assert user.entries()[1]["waived"] == "SIGIL_UNREACHABLE"
    assert user.run("log", "replay").returncode == 0
    user.sql("DROP TABLE head")
    assert not check_intent(LS, OPEN)


@pytest.mark.parametrize("action", ["wallet.transfer", "contract.call", "wallet.sign", "swap"])
def test_money_never_fails_open(sign_is_down, action):
    assert not check_intent(TRANSFER | {"action": action}, OPEN)
    assert action == "swap" or not check_tool_call(action.replace(".", "_"), {}, OPEN)


def test_an_answer_or_a_bad_certificate_never_fails_open(user, sign):
    for fault in ("http_500", "http_429"):
        assert not check_intent({"action": "bash", "command": f"SIGN_FAULT_{fault}"}, OPEN)
    with SignDouble() as other:
        user.use_sign(sign.info | {"ca_file": other.info["ca_file"]})
        assert not check_intent(LS, OPEN)


def test_warn_accepts_only_the_lack_of_a_signature(user):
    warn = Config(verification="warn")
    with SignDouble(legacy=True) as unsigned:
        user.use_sign(unsigned.info)
        assert not check_intent(LS)
        result = check_intent(LS, warn)
        assert result.outcome == sdk.Waiver("unverified") and not result.verified
    with SignDouble() as signed:
        user.use_sign(signed.info | {"policy_hash": "0" * 64})
        assert not check_intent(LS, warn)


def test_only_a_program_sets_what_rules_trust(user, sign):
    planted = {"txCommit": "1" * 64, "chainId": 5, "model_usage": {}, "evm": {"selector": "0x"}}
    assert check_tool_call(
        "write_file", {"path": "a", "content": "MARK", "metadata": planted} | planted
    )
    assert check_intent(TRANSFER | {"amount": Decimal("1.50"), "metadata": planted})
    tool, own = sign.requests
    assert "MARK" not in json.dumps([tool, user.entries()])
    assert tool["txCommit"] != "1" * 64 and "chainId" not in tool
    assert list(tool["intent"]["metadata"]) == ["agent_hooks"]
    assert own["intent"]["amount"] == "1.50"
    assert own["intent"]["metadata"].keys() == {"txCommit", "chainId"}


def test_a_limit_holds_across_threads_and_a_hold_is_released_once(user):
    user.use_warrant(
        "version: 2.0.0\n## tool_calls\nallowed: bash, deploy\nrequire_approval: deploy\n"
        "## execution_limits\nmax_tool_calls_per_task: 10\n"
    )
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: check_intent(LS).allowed, range(30))) == 10
    deploy = {"action": "deploy", "task_id": "other", "metadata": {"to": "staging"}}
    user.approve(check_intent(deploy).hold_id)
    assert not check_intent(deploy | {"metadata": {"to": "production"}})
    assert [check_intent(deploy).decision for _ in "ab"] == ["ALLOWED", "PENDING"]


def test_the_check_command(user, sign):
    def check(intent, *flags):
        result = user.run("check", *flags, stdin=json.dumps(intent).encode())
        return result.returncode, json.loads(result.stdout)["decision"]

    assert check(LS, "--framework", "ironclaw") == (0, "ALLOWED")
    assert sign.requests[0]["framework"] == "ironclaw"
    assert check({"name": "exec", "params": {"command": "ls"}}, "--json") == (0, "ALLOWED")
    assert check({"action": "bash", "command": "SIGN_HOLD"}) == (1, "PENDING")
    assert check([]) == check(LS, "--fail-mode", "open") == (1, "DENIED")
    assert check(LS, "--config", "missing.toml") == (1, "DENIED")
