import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigil_hook_cli.formats import jws


@given(st.binary())
def test_base64url_round_trips(raw):
    assert jws.decode_base64url(jws.encode_base64url(raw)) == raw


@pytest.mark.parametrize("text", ["QQ==", "QR", "Q", "QQ\n", "Q Q", "+/+/", "é", "\ud800"])
def test_other_spellings_are_refused(text):
    with pytest.raises(jws.JwsError):
        jws.decode_base64url(text)


def test_a_token_at_its_size_limit():
    assert jws.parse("e30.e30.QQ", max_bytes=10) == ({}, {}, b"A", b"e30.e30", b"{}", b"{}")
    with pytest.raises(jws.JwsError, match="larger than 9 bytes"):
        jws.parse("e30.e30.QQ", max_bytes=9)


@pytest.mark.parametrize(
    "token",
    [None, b"e30.e30.QQ", "e30.e30", "e30.e30.", "e30.e30.QQ.QQ", "W10.e30.QQ", "e30.QQ.QQ"],
)
def test_malformed_tokens_are_refused(token):
    with pytest.raises(jws.JwsError):
        jws.parse(token, max_bytes=100)
