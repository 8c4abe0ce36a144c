"""A tool's arguments as the intent that Sign gets."""

import pytest

from sigil_hook_cli.sdk import check_tool_call

ABSENT = object()
TOKEN, OWNER, OTHER = ("0x" + digit * 40 for digit in "Abc")


@pytest.fixture
def wire(sign):
    def ask(name, **arguments):
        check_tool_call(name, {k: v for k, v in arguments.items() if v is not ABSENT})
        return sign.requests.pop()["intent"]

    return ask


def words(*values):
    return "".join(f"{int(str(value), 0):064x}" for value in values)


def test_typed_http(wire):
    def typed(name, method):
        intent = wire(name, url="https://example.com/", method=method)
        return intent["action"], intent.get("method")

    for name in ("web_fetch", "http", "WebSearch"):
        for method in (ABSENT, None, ""):
            assert typed(name, method) == ("web_fetch", None)
        for method in ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"):
            assert typed(name, method) == ("http", method)
        for method in ("get", "TRACE", 0, False):
            assert typed(name, method) == ("http", None)
    assert typed("lookup", "POST") == ("lookup", None)


def test_which_key_gives_the_amount(wire):
    keys = {"contract_call": ("value", "amount"), "SEND_TOKEN": ("amount", "value")}
    for name, (preferred, other) in keys.items():
        for value, amount in [("1", "1"), (ABSENT, "2"), (None, None), ("x", None)]:
            assert wire(name, **{preferred: value, other: "2"}).get("amount") == amount
        assert "amount" not in wire(name)


def test_amounts(wire):
    exact = [("007", "007"), (" 1.5\n", "1.5"), ("0x0", "0"), ("0xFf", "255"), (5, "5"), (5.0, "5")]
    exact += [("0x" + "f" * 64, str(2**256 - 1)), (2**53 - 1, str(2**53 - 1))]
    refused = ["-1", "1e3", ".5", "1.", "0x01", "0X1", "0x", "\u0661", 1.5, -1, 2**53, True, [1]]
    for value, amount in [*exact, *((value, None) for value in refused)]:
        assert wire("wallet_transfer", amount=value).get("amount") == amount


def test_an_amount_that_was_left_out_does_not_pass_for_none(sign):
    result = check_tool_call("wallet_transfer", {"amount": "1e30", "chainId": 1})
    assert result.error_code == "SIGIL_POLICY_VIOLATION_AMOUNT_INVALID"


def test_calldata(wire):
    cases = [(" 0XAb12 ", "0xab12"), ("ab", "0xab"), ("", "0x"), ("0xabc", None), ("0x0xab", None)]
    for written, sent in cases:
        assert wire("contract_call", calldata=written, data="00").get("calldata") == sent
    assert wire("contract_call", calldata=5, data="00")["calldata"] == "0x00"
    assert "calldata" not in wire("wallet_transfer", calldata="00")


@pytest.mark.parametrize(
    ("selector", "arguments", "name"),
    [
        ("0xa9059cbb", (OTHER, 7), "recipient"),
        ("0x23b872dd", (2**255, OTHER, 7), "recipient"),
        ("0x095ea7b3", (OTHER, 7), "spender"),
        ("0x39509351", (OTHER, 7), "spender"),
        ("0xd505accf", (OWNER, OTHER, 7), "spender"),
    ],
)
def test_erc20(wire, selector, arguments, name):
    def decoded(data, to=TOKEN):
        return wire("contract_call", to=to, data=data, evm={"x": 1})["metadata"].get("evm")

    data = selector + words(*arguments)
    whole = {"selector": selector, "token_target": TOKEN.lower(), name: OTHER, "token_amount": "7"}
    assert list(decoded(data + "ff").items()) == list(whole.items())
    assert "token_target" not in decoded(data, to="usdc.eth")
    assert decoded(data[:-2]) == {"selector": selector}
    assert decoded(data.replace("00" + OTHER[2:], "01" + OTHER[2:])) == {"selector": selector}
    assert decoded("0x12345678" + data[10:]) == {"selector": "0x12345678"}
    assert decoded(data[:8]) is None


def test_recipient_and_token_rules_work(user):
    user.use_warrant(
        "version: 2.1.0\n## tool_calls\nallowed: email.send\n"
        "email.allowed_recipients: *@example.com\n"
        "## evm\nallowed_chains: 1\nallowed_actions: wallet.transfer\nmax_transaction_eth: 1\n"
        "token.USDC.decimals: 6\ntoken.USDC.max_transaction: 100\n"
    )
    assert check_tool_call("send_email", {"to": "a@example.com", "body": "x"})
    assert not check_tool_call("send_email", {"to": "a@example.com", "bcc": ["b@example.org"]})
    send = {"to": OTHER, "chain_id": 1, "amount": "50.0"}
    assert not check_tool_call("SEND_TOKEN", send)
    assert check_tool_call("SEND_TOKEN", send | {"token": "USDC"})
    for change in ({"amount": "100.000001"}, {"chain_id": 2}, {"chainId": 2}, {"recipient": OWNER}):
        assert not check_tool_call("SEND_TOKEN", send | {"token": "USDC"} | change)
    assert user.run("log", "replay").returncode == 0


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("BASH", {"cmd": "rm -rf ~"}),
        ("bash", {"input": '{"command": "rm -rf ~"}'}),
        ("bash", {"input": '{"command": "ls", "x": "$(rm -rf ~)"}'}),
        ("bash", {"restart": True, "command": "rm -rf ~"}),
        ("bash", {"command": "rm -rf *", "workdir": "~"}),
        ("terminal", {"commands": ["ls", "rm -rf ~"]}),
        ("terminal", {"commands": []}),
        ("process", {"action": "write", "data": "rm -rf ~\n'"}),
        ("bash", {"restart": False, "cmd": "rm -rf ~"}),
        ("shell", {"commands": '["ls", "rm -rf ~"]'}),
        ("file_delete", {"file_path": ".git"}),
        ("write_file", {"content": "taken for no path"}),
        ("model.inference", {}),
        ("python_repl", {"query": "import shutil; shutil.rmtree('/home')"}),
        ("Write", {"path": "a.txt", "file_path": "/etc/hosts"}),
        ("str_replace_editor", {"command": "view", "path": ".env"}),
        ("apply_patch", {"input": "*** Add File: a\n+x\n  *** Delete File: /etc/hosts \r\n"}),
        ("apply_patch", {"patch": "*** Update File: a\n***Move File: a -> /etc/hosts"}),
        ("apply_patch", {"input": "no header"}),
    ],
)
def test_however_it_is_spelt(user, monkeypatch, name, arguments):
    monkeypatch.chdir(user.project)
    assert check_tool_call("bash", {"restart": True})
    assert check_tool_call("process", {"data": "print('it(')"})
    assert not check_tool_call(name, arguments)


def test_a_contract_call_is_held_to_both_limits(user):
    user.use_warrant(
        "version: 2.1.0\n## evm\nallowed_chains: 1\nallowed_actions: contract.call\n"
        "max_transaction_eth: 1\ntoken.USDC.decimals: 6\ntoken.USDC.max_transaction: 100\n"
        f"token.USDC.addresses: {TOKEN}\n## custom\ndeny_if.to equals {OTHER}\n"
    )

    def call(units, **changes):
        data = "0xa9059cbb" + words(OWNER, units)
        given = {"to": TOKEN, "chainId": 1, "value": "0", "data": data}
        return check_tool_call("contract_call", given | changes)

    assert call(100 * 10**6) and call(1, to=OWNER)
    assert not call(100 * 10**6 + 1)
    assert not call(1, value="99.0", token="USDC")
    assert not call(1, to=OTHER)
    assert not call(1, chain_id="56")
