import subprocess
import sys
from pathlib import Path

import pytest

from sigil_hook_cli.core.verdicts import Denial, Permit
from sigil_hook_cli.formats import commit
from sigil_hook_cli.sign.endpoint import is_origin
from sigil_hook_cli.sign.request import MAX_REQUEST_BYTES, build_request, encode_request


def assert_refused(sign, answer, code):
    assert (answer.outcome.code, answer.reach, sign.connections) == (code, "not_attempted", 0)
    assert "hunter2" not in answer.outcome.message


def test_bad_origins_and_policy_hashes_send_nothing(sign, ask, connect):
    port, code = sign.server_address[1], "SIGIL_DECISION_VERIFICATION_FAILED"
    origins = [f"https://localhost:{port}{end}" for end in ("/", "/v1", "?", "#", " ", "\n", "\0")]
    origins += [f"https://{host}:{port}" for host in ("LOCALHOST", "127.1", "u:hunter2@localhost")]
    origins += [f"http://localhost:{port}", f"https://localhost:0{port}", "", "https://\udcff"]
    for origin in origins:
        assert_refused(sign, ask(client=connect(origin=origin)), code)
    for policy_hash in ("", "A" * 64, "a" * 63, "a" * 64 + "\n"):
        assert_refused(sign, ask(policy_hash=policy_hash), code)


def test_the_origin_rule():
    assert all(map(is_origin, ["https://a.example", "https://[::1]:8443", "https://xn--9ca.fr"]))
    assert not any(map(is_origin, ["https://a.example:443", "https://[0::1]", "https://é.fr"]))


def test_bad_settings_send_nothing(sign, ask, connect, tmp_path):
    for api_key in ("", "hunter2\n", "hunter2é", "hunter2 x"):
        assert_refused(sign, ask(api_key=api_key), "SIGIL_CONFIG_INVALID")
    bad = {
        "ca_file": ["", str(tmp_path), str(tmp_path / "missing"), __file__],
        "pinned_jwk": ["", "[]", '{"kty":"RSA","d":"hunter2"}'],
        "proxy": ["", "hunter2", "ftp://u:hunter2@localhost", "http://u:hunter2/x@localhost"],
    }
    for name, values in bad.items():
        for value in values:
            assert_refused(sign, ask(client=connect(**{name: value})), "SIGIL_CONFIG_INVALID")


def test_a_ca_file_saved_on_windows_works(sign, ask, connect, tmp_path):
    text = Path(sign.info["ca_file"]).read_text()
    (tmp_path / "é.pem").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert isinstance(ask(client=connect(ca_file=str(tmp_path / "é.pem"))).outcome, Permit)


def test_the_request():
    intent = {"action": "bash", "command": "é"}
    first, second = build_request("f", "a", intent, 1), build_request("f", "a", intent)
    assert list(first) == ["framework", "agentId", "txCommit", "request_nonce", "chainId", "intent"]
    assert "chainId" not in second
    assert first["txCommit"] == commit.digest(intent)
    assert first["request_nonce"] != second["request_nonce"]
    with pytest.raises(Denial, match="SIGIL_INPUT_MALFORMED"):
        build_request("f", "a", {"action": "\ud800"})


def test_the_size_limit_is_exact(sign, ask):
    empty = build_request("claude-code", "agent", {"action": "bash", "command": ""})
    room = MAX_REQUEST_BYTES - len(encode_request(empty))
    answer = ask("x" * (room + 1))
    assert_refused(sign, answer, "SIGIL_INPUT_OVERSIZE")
    assert "102,401 bytes; its limit is 102,400" in answer.outcome.message
    assert isinstance(ask("x" * room).outcome, Permit)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("request", "httpcore cryptography"),
        ("client", "httpcore cryptography"),
        ("transport", "click httpx"),
    ],
)
def test_heavy_libraries_are_not_imported(module, unwanted):
    code = f"import sys, sigil_hook_cli.sign.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not set(unwanted.split()) & set(loaded)
