"""Programs whose output follows from their arguments alone. The shells have them built in."""

import re
from collections.abc import Sequence

from sigil_hook_cli.guard.model.text import SOME, UNKNOWN, is_exact, plain, unmarked
from sigil_hook_cli.guard.programs.run import Program, Run

_ESCAPE = re.compile(r"\\(0?[0-7]{1,3}|x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|.)", re.DOTALL)
_BY_LETTER = dict(zip("abeEfnrtv\\'\"", "\a\b\x1b\x1b\f\n\r\t\v\\'\"", strict=True))
_CONVERSION = r"(%[-+ #0-9.*]*(?:\([^()]*\))?[a-zA-Z%])"


def unescape(text: str) -> str:
    """Decode backslash escapes as `$'...'`, `printf` and `echo -e` do."""
    return _ESCAPE.sub(_decode, text) if "\\" in text else text


def _decode(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        character = chr(int(code, 8) % 256)
    elif code[0] in "xu" and len(code) > 1:
        character = unmarked(chr(int(code[1:], 16)).encode(errors="replace").decode())
    else:
        return _BY_LETTER.get(code, escape[0])
    return character.replace("\0", "\n")  # a NUL parts the items of a list, as a line break does


def echo(args: Sequence[str], *, decodes: bool = False) -> str:
    """Return what `echo` prints. zsh's decodes escapes without being asked."""
    flags = 0
    while flags < len(args) and re.fullmatch("-[neE]+", args[flags]):
        flags += 1
    letters, text = "".join(args[:flags]), " ".join(args[flags:])
    if "e" in letters or (decodes and "E" not in letters):
        text = unescape(text)
    return text if "n" in letters else text + "\n"


def printf(run: Run) -> str:
    template, *values = run.args[run.args[:1] == ["--"] :] or [""]
    pieces = re.split(_CONVERSION, unescape(plain(template)))
    waiting = values[::-1]
    printed = []
    while True:
        run.spend(1 + len(template) // 16)
        before = len(waiting)
        for at, piece in enumerate(pieces):
            printed.append(_converted(piece, waiting) if at % 2 else piece)
        if not 0 < len(waiting) < before:  # the template is used again while values are left
            return "".join(printed)


def _converted(conversion: str, waiting: list[str]) -> str:
    if conversion == "%%":
        return "%"
    for _ in range(conversion.count("*")):
        del waiting[-1:]
    value = waiting.pop() if waiting else ""
    if conversion == "%s" or (conversion == "%d" and re.fullmatch("0|-?[1-9][0-9]*", value)):
        return value
    if conversion == "%b":
        return unescape(value)
    if conversion == "%q":
        return re.sub(r"[^\w./:@%+=\x80-\U0010ffff-]", r"\\\g<0>", value) or "''"
    if conversion[-1] != "s":
        return SOME
    is_padded = re.fullmatch(r"%-?\d{1,3}s", conversion) and is_exact(value)
    return conversion % value if is_padded else value + SOME


def which(run: Run) -> str:
    """Print a place somewhere on the PATH: enough to know what `$(which rm)` runs."""
    return "".join(f"{UNKNOWN}/{name}\n" for name in run.args if not name.startswith("-"))


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["[", "false", "sleep", "test", "true"], lambda _: ""),
    "echo": lambda run: echo(run.args),
    "printf": printf,
    "pwd": lambda run: run.process.folder() + "\n",
    "which": which,
}
