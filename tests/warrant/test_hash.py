import hashlib
import json

import pytest

from sigil_hook_cli.warrant.hash import canonical_json
from sigil_hook_cli.warrant.parse import parse_warrant


def test_the_hash_is_sha_256_of_the_compact_object():
    text = b'{"tool_calls":{"allowed":["b","a"]},"version":"2.0.0"}'
    warrant = parse_warrant(b"version: 2.0.0\n## tool_calls\nallowed: b, a")
    assert warrant.hash == hashlib.sha256(text).hexdigest()


def test_keys_are_in_collation_order():
    keys = ["1", "10", "2", "x", "x_y", "x-y", "x1", "xy", "xY", "Xy", "Y", "z"]
    assert list(json.loads(canonical_json(dict.fromkeys(reversed(keys), 1)))) == keys


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (5.0, "5"),
        (5e-5, "0.00005"),
        (1e-7, "1e-7"),
        (1e20, "100000000000000000000"),
        (1.5e21, "1.5e+21"),
        (False, "false"),
        ('"\\\n\x1f\x7f', '"\\"\\\\\\n\\u001f\x7f"'),
        ("e\u0301\U0001f600\n", '"e\u0301\U0001f600\\n"'),
        ("é\ud800\t", '"é\\ud800\\t"'),
    ],
    ids=ascii,
)
def test_scalars_are_written_as_javascript_writes_them(value, text):
    assert canonical_json(value) == text.encode()
