import json

import pytest

from sigil_hook_cli.core.verdicts import Denial, Permit
from sigil_hook_cli.sign import keyring


def test_keys_are_fetched_once_and_without_credentials(sign, ask):
    assert [ask().outcome for _ in range(3)] == [Permit("verified", sign.info["policy_hash"])] * 3
    [headers] = [headers for path, headers in sign.headers_seen if "jwks" in path]
    assert "Authorization" not in headers


def test_rotation_costs_one_fetch(sign, ask):
    ask()
    sign.rotate_key()
    assert ask().evidence["jwk"]["kid"] == ask().evidence["jwk"]["kid"] == sign.info["jwk"]["kid"]
    assert sign.jwks_fetches == 2


def test_expired_keys_are_not_used(sign, ask, monkeypatch):
    ask()
    monkeypatch.setattr(keyring, "CACHE_SECONDS", 0)
    sign.jwks = (503, {})
    assert "key_unavailable" in ask().outcome.message


def test_a_pinned_key_is_the_only_key(sign, ask, connect):
    client = connect(pinned_jwk=json.dumps(sign.info["jwk"] | {"d": "private"}))
    assert "d" not in ask(client=client).evidence["jwk"]
    assert client.check_keys(5000) == [sign.info["jwk"]["kid"]]
    sign.rotate_key()
    assert "key_unavailable" in ask(client=client).outcome.message
    assert sign.jwks_fetches == 0


def test_a_bad_key_set_denies_and_is_not_cached(sign, ask, connect):
    jwk = sign.info["jwk"]
    changes = [{"use": "enc"}, {"key_ops": ["sign"]}, {"crv": "X25519"}, {"x": jwk["x"] + "="}]
    lists = [[], [jwk, {"kid": jwk["kid"]}], [jwk] + [{}] * 16, *([jwk | c] for c in changes)]
    for sign.jwks in [(302, {"keys": [jwk]}), *((200, {"keys": keys}) for keys in lists)]:
        answer = ask()
        assert ("key_unavailable" in answer.outcome.message, answer.reach) == (True, "answered")
        with pytest.raises(Denial):
            connect().check_keys(5000)
    sign.jwks = (200, {"keys": [{"kty": "RSA", "kid": "other"}, None, jwk]})
    assert isinstance(ask().outcome, Permit)
    assert connect().check_keys(5000) == [jwk["kid"]]


def test_a_stalled_key_set_ends_at_the_deadline(sign, ask, exchanges_end):
    sign.jwks = "hang"
    answer = ask(timeout_ms=1000)
    assert (answer.outcome.code, answer.reach) == ("SIGIL_DECISION_VERIFICATION_FAILED", "answered")
    assert exchanges_end()
