import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigil_hook_cli.formats.strict_json import JsonError, parse
from tests.support.values import json_values


def fault_of(data, max_bytes=1 << 20):
    with pytest.raises(JsonError) as raised:
        parse(data, max_bytes=max_bytes)
    return raised.value.fault


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b"", "malformed"),
        (b'{"a":1} x', "malformed"),
        (b'{"a":"b', "malformed"),
        (b'{"a":"]]]\\', "malformed"),
        (b"[NaN]", "malformed"),
        (b"[-Infinity]", "malformed"),
        (b'"\x01"', "malformed"),
        (b'["\\ud800"]', "malformed"),
        (b'{"\\udc00":1}', "malformed"),
        (b"[" * 100_000, "malformed"),
        (b"\xef\xbb\xbf\xef\xbb\xbf{}", "malformed"),
        (b'"\xff"', "encoding"),
        (b'"\xed\xa0\x80"', "encoding"),
        ("{}".encode("utf-16"), "encoding"),
        (b'{"a":1,"\\u0061":2}', "duplicate_key"),
        (b'[{"b":{"a":1,"a":1}}]', "duplicate_key"),
        # The first fault from the left wins.
        (b'{"a":1,"a":2,', "duplicate_key"),
        (b'{"a":1,"a":NaN}', "duplicate_key"),
        (b'{"x":"\\ud800","a":1,"a":2}', "malformed"),
        (b'{"x":' + b"[" * 40 + b"]" * 40 + b',"x":2}', "malformed"),
    ],
)
def test_each_fault_is_named(data, fault):
    assert fault_of(data) == fault


def test_size_comes_before_everything():
    assert fault_of(b"\xff" * 11, max_bytes=10) == "too_large"


def test_scalars_count_towards_depth():
    assert parse(b"[" * 31 + b"1" + b"]" * 31, max_bytes=99)
    assert parse(b"[" * 32 + b"]" * 32, max_bytes=99)
    assert fault_of(b"[" * 32 + b"1" + b"]" * 32) == "malformed"


def test_any_number_is_read():
    zero, huge = parse(b"[-0," + b"9" * 5000 + b"]", max_bytes=9999)
    assert (str(zero), huge) == ("-0.0", float("inf"))


@given(json_values, st.sampled_from([None, 2]), st.booleans())
def test_layout_changes_nothing(value, indent, escaped):
    text = json.dumps(value, indent=indent, ensure_ascii=escaped).replace("\n", "\r\n")
    assert parse(text.encode("utf-8-sig"), max_bytes=1 << 20) == value


@given(json_values, st.data())
def test_damaged_text_is_refused_or_read_as_json_reads_it(value, data):
    text = json.dumps(value).encode()
    at = data.draw(st.integers(0, len(text)))
    damaged = (
        text[:at] + data.draw(st.binary(max_size=2)) + text[at + data.draw(st.integers(0, 3)) :]
    )
    try:
        parsed = parse(damaged, max_bytes=1 << 20)
    except JsonError:
        return
    assert parsed == json.loads(damaged.decode("utf-8-sig"))
