"""The `glob` of Claude Code's Grep tool, as the globs that ripgrep ends up matching.

Claude Code cuts the value at white space, whatever stands around it. It then cuts each word at its
commas. Only in a word that has both `{` and `}` does it spare a comma that is escaped, in a
character class or within braces. ripgrep gets each piece as one `--glob`.
"""

import re

from sigil_hook_cli.calls.spellings import JS_SPACES
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial

MAX_GLOBS = 256
# An escape, a character class, a run of plain text, or any other character.
_TOKEN = re.compile(r"\\.|\[[!^]?+\]?+[^\]]*\]|[^\\\[{},]+|.", re.DOTALL)
_HERE = re.compile(r"^(!?)(?:\./+)+(?=[^/])")


def globs(text: str) -> list[str]:
    """Return each glob in `text`, with its `{a,b}` alternatives and its escapes written out.

    A leading `!` negates, and a leading `/` anchors at the folder that is searched. A name that
    only starts with `!` keeps a backslash before it. Raises Denial if there are too many.
    """
    found: list[str] = []
    for piece in pieces(text):
        sign = "!" if piece.startswith("!") else ""
        for glob in filter(None, _alternatives(piece.removeprefix(sign))):
            found.append(f"\\{glob}" if glob.startswith("!") and not sign else sign + glob)
        _check_count(len(found))
    return list(dict.fromkeys(found))


def pieces(text: str) -> list[str]:
    """Return the values that Claude Code gives to ripgrep's `--glob`."""
    words = re.split(f"[{JS_SPACES}]", text)
    return [_HERE.sub(r"\1/", piece) for word in words for piece in _cut(word) if piece]


def _cut(word: str) -> list[str]:
    if "{" not in word or "}" not in word:
        return word.split(",")
    found, depth = [""], 0
    for token in _TOKEN.findall(word):
        if token == "," and depth == 0:
            found.append("")
        else:
            found[-1] += token
            depth = max(0, depth + (token == "{") - (token == "}"))
    return found


def _alternatives(glob: str) -> list[str]:
    groups: list[tuple[list[str], list[str]]] = []  # what precedes each open `{`, and its choices
    texts = [""]
    for token in _TOKEN.findall(glob):
        if token == "{":
            groups.append((texts, []))
            texts = [""]
        elif token == "," and groups:
            groups[-1][1].extend(texts)
            texts = [""]
        elif token == "}" and groups:
            starts, choices = groups.pop()
            choices += texts
            _check_count(len(starts) * len(choices))
            texts = [start + choice for start in starts for choice in choices]
        elif token != "}":  # ripgrep ignores a stray one, so `.env}` finds `.env`
            texts = [text + _unescaped(token) for text in texts]
    return [glob] if groups else texts  # ripgrep refuses a `{` that is never closed


def _unescaped(token: str) -> str:
    if len(token) != 2 or token[0] != "\\":
        return token
    return f"[{token[1]}]" if token[1] in "*?[" else token[1]


def _check_count(count: int) -> None:
    if count > MAX_GLOBS:
        raise Denial(Code.INPUT_OVERSIZE, f"glob stands for more than {MAX_GLOBS} globs.")
