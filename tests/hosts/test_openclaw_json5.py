"""OpenClaw's settings are read as OpenClaw reads them, and a rewrite never loses part of them."""

import sys

import pytest

from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.registration.json5_document import Json5Document


@pytest.fixture
def path(user):
    (user.home / ".openclaw").mkdir()
    return user.home / ".openclaw/openclaw.json"


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("{a: 0x1F, b: .5, c: +5., d: -Infinity}", {"a": 31, "b": 0.5, "c": 5, "d": -1e999}),
        ("\ufeff{\r\n\xa0é: 'a\\\r\nb', // it's\r\n}", {"é": "ab"}),
        (r"""{\u0061: "\x41\a\/\'", b: '\ud83d\ude00 /* */'}""", {"a": "Aa/'", "b": "😀 /* */"}),
        ("{// old Mac\ra: 1}", {"a": 1}),
        ('{"a": 1, "a": 2}', {"a": 2}),
    ],
)
def test_all_of_json5_is_read(path, text, content):
    path.write_bytes(text.encode())
    assert Json5Document(path).content == content


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"{\n a: planted}", "line 2, column 5"),
        (b"{1a: 1}", "line 1"),
        (b"// nothing", "not valid JSON5"),
        (b"[1,]", "not an object"),
        (b"{a: '\xe9'}", "not UTF-8"),
        pytest.param(b"{a:" * 5000, "nested too deeply", id="deep"),
        pytest.param(b"{a: 1}" + b" " * 600_000, "larger than", id="large"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_reason(path, data, reason):
    path.write_bytes(data)
    with pytest.raises(Denial, match=reason):
        Json5Document(path)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("{a: NaN} // mine", "lose its comments"), ('{"a": 1, "a": 2}', "has a key twice")],
)
def test_install_refuses_a_rewrite_that_would_lose_something(user, path, text, reason):
    path.write_text(text)
    result = user.run("install", "openclaw")
    assert result.returncode != 0 and reason in result.stderr
    assert path.read_text() == text


def test_judging_a_call_does_not_import_the_library(user):
    code = """
import sys
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.gate import gate
from sigil_hook_cli.workers.installed_code import FOR_THE_HOOK, settle_in
settle_in(*FOR_THE_HOOK)
gate(b"{}", Invocation.here(["--host", "openclaw"]))
print("sigil_hook_cli.hosts.openclaw.payload" in sys.modules, "json5" in sys.modules)
"""
    result = user.run(hook=[sys.executable, "-c", code])
    assert result.stdout == "True False\n", result.stderr
