import pytest

from sigil_hook_cli.calls.globs import MAX_GLOBS, globs
from sigil_hook_cli.core.verdicts import Denial


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (" , ", []),
        ("a b\tc\nd\ufeffe", ["a", "b", "c", "d", "e"]),
        ("a\x1cb", ["a\x1cb"]),
        ("a,,b, c,a", ["a", "b", "c"]),
        ("*.{ts,js},.env", ["*.ts", "*.js", ".env"]),
        ("{a,b}/{c,d}", ["a/c", "a/d", "b/c", "b/d"]),
        ("{a,{b,c}d}", ["a", "bd", "cd"]),
        (".env{,.local}", [".env", ".env.local"]),
        ("{a, b}", ["{a", "b"]),
        ("a{,b", ["a{", "b"]),
        (".e}nv", [".env"]),
        ("[a,b]", ["[a", "b]"]),
        ("{a[,}]b,c}", ["a[,}]b", "c"]),
        (r"{a\,b,c}", ["a,b", "c"]),
        (r"\.env \*", [".env", "[*]"]),
        ("!a,b !{c,d}", ["!a", "b", "!c", "!d"]),
        ("{!a,b}", [r"\!a", "b"]),
        ("./a !././b", ["/a", "!/b"]),
    ],
)
def test_globs(text, expected):
    assert globs(text) == expected


@pytest.mark.parametrize("text", ["{a,b}" * 1600, "a," * (MAX_GLOBS + 1), "{a,b}" * 8 + " c"])
def test_too_many_are_refused(text):
    with pytest.raises(Denial) as raised:
        globs(text)
    assert raised.value.code == "SIGIL_INPUT_OVERSIZE"


def test_deep_braces_need_no_recursion():
    assert globs("{" * 4000 + "a" + "}" * 4000) == ["a"]


@pytest.mark.parametrize(
    ("glob", "code"),
    [
        (".env,*.py", "SIGIL_GUARD_SECRET"),
        ("*.py .env.local", "SIGIL_GUARD_SECRET"),
        ("!*.md,.env", "SIGIL_GUARD_SECRET"),
        ("*.{pem,txt}", "SIGIL_GUARD_SECRET"),
        ("./.env", "SIGIL_GUARD_SECRET"),
        (".env}", "SIGIL_GUARD_SECRET"),
        ("{a,b}" * 9, "SIGIL_INPUT_OVERSIZE"),
        ("*.py !.env", None),
        ("*.py,!*.key", None),
        ("src/**/*.{ts,tsx},.env.example", None),
        ("", None),
    ],
)
def test_the_guard_judges_each_glob(user, glob, code):
    search = {"pattern": "TOKEN", "glob": glob, "output_mode": "content"}
    assert user.code(user.payload("Grep", search)) == code
