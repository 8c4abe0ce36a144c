import json
import unicodedata

import pytest
import rfc8785
from hypothesis import assume, given
from hypothesis import strategies as st

from sigil_hook_cli.formats import canon, commit, strict_json
from tests.support.user import ROOT
from tests.support.values import canon_values, json_values

GOLDEN = json.loads((ROOT / "golden/canonical.json").read_bytes())


def read(text):
    return strict_json.parse(text.encode(), max_bytes=1 << 20)


@pytest.mark.parametrize("case", GOLDEN, ids=lambda case: case["json"])
def test_known_answers(case):
    value = read(case["json"])
    assert commit.encode(value).decode() == case["pg-commit-v1"]
    if case["sigil-canon/1"]:
        assert canon.encode(value).decode() == case["sigil-canon/1"]
    else:
        with pytest.raises(canon.CanonError):
            canon.encode(value)


@pytest.mark.parametrize("form", [canon, commit])
@pytest.mark.parametrize("value", [float("inf"), float("nan"), 10**399, "\ud800", {1: 2}, {3}])
def test_what_json_cannot_hold_is_refused(form, value):
    with pytest.raises(canon.CanonError):
        form.encode([value])


def decode(data):
    """A reader for sigil-canon/1, to show that the form loses nothing."""
    kind = data[:1]
    if kind in b"ztf":
        return {b"z": None, b"t": True, b"f": False}[kind], data[2:]
    number, _, rest = data[1:].partition(b";" if kind == b"i" else b":")
    count = int(number)
    if kind == b"i":
        return count, rest
    if kind == b"s":
        return rest[:count].decode(), rest[count + 1 :]
    items = []
    for _ in range(count * 2 if kind == b"o" else count):
        item, rest = decode(rest)
        items.append(item)
    return dict(zip(items[::2], items[1::2], strict=True)) if kind == b"o" else items, rest[1:]


@given(canon_values)
def test_canon_loses_nothing_but_normal_form(value):
    assume(unicodedata.is_normalized("NFC", json.dumps(value, ensure_ascii=False)))
    assert decode(canon.encode(value).removeprefix(b"sigil-canon/1|")) == (value, b"")


@given(canon_values, canon_values)
def test_key_order_changes_neither_form(first, second):
    for form in (canon, commit):
        assert form.digest({"a": first, "b": second}) == form.digest({"b": second, "a": first})


@given(json_values)
def test_commit_is_a_fixed_point(value):
    text = commit.encode(value)
    assert commit.encode(read(text.decode())) == text
    assert json.loads(text, parse_int=float) == value


@given(
    st.recursive(
        st.none() | st.text() | st.floats(allow_nan=False, allow_infinity=False) | st.booleans(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text("a\uffff😀\n"), inner),
    )
)
def test_the_quick_writer_agrees_with_the_rfc_8785_library(value):
    assert commit.encode(value) == rfc8785.dumps(value)
