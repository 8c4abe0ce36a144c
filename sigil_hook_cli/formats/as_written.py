"""What an operator means by an entry that was pasted, or written as for another program.

The settings and the Warrant share this, so that the same text means the same path in both.
"""

import re
import unicodedata

from sigil_hook_cli.formats import wildcards

_TYPOGRAPHY = str.maketrans(
    "\u2018\u2019\u201a\u201c\u201d\u201e\u2010\u2011\u2212\t", "'''\"\"\"--- "
)
# They print as nothing, though Unicode files them under marks and letters.
_BLANK = "\u034f\u115f\u1160\u3164\ufe0e\ufe0f\uffa0"
_WRAPPERS = " \"'`\u00ab\u00bb"
_BULLETS = ("- ", "* ", "+ ", "\u2022", "\u2013 ")
_HOME = r"(?:(?:/home|/Users)/\$(?:USER|\{USER\})|\$HOME|\$\{HOME\}|%(?:HOME|USERPROFILE)%)(?=/|\Z)"
_PROJECT = r"\$(?:PWD|CLAUDE_PROJECT_DIR|\{(?:PWD|CLAUDE_PROJECT_DIR)\})(?=/|\Z)"
# A name such as $id.tsx or $RECYCLE.BIN is a file's.
_VARIABLE = r"\$[{(]|\A\$\w+(?:/|\Z)|(?:\A|/)(?:\$[A-Z_][A-Z0-9_]+|%[A-Za-z_]+%)(?:/|\Z)"
_REGEX = r"\A\^|[\w)]\$\Z|\.[*+]\\\.|/.*\\[.dw][+*]|\([^/()|]*+\|[^/()]*+\)|[!@+]\("
_SEVERAL = r"[,;|:] *+~?/|[,;] ++(?:\*|\.\w)"


class Unclear(ValueError):
    """An entry cannot match, and what it means is not plain. Neither text quotes the entry."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(f"{cause}; {fix}")
        self.cause = cause
        self.fix = fix


def retyped(text: str) -> str:
    """Return text as a keyboard gives it: plain spaces, quotes and hyphens, nothing invisible."""
    if text.isascii() and text.isprintable():
        return text
    kept = []
    for char in text.translate(_TYPOGRAPHY):
        category = unicodedata.category(char)
        if category not in ("Cc", "Cf") and char not in _BLANK:
            kept.append(" " if category[0] == "Z" else char)
    return "".join(kept)


def without_bullet(text: str) -> str:
    return text[1:].lstrip() if text.startswith(_BULLETS) else text


def bare(text: str) -> str:
    """Return a name retyped, without the bullet, quotes, backticks or spaces around it."""
    return without_bullet(retyped(text).strip()).strip(_WRAPPERS)


def paths_meant(entry: str) -> list[str]:
    """Return the paths or globs that an entry means, with `~` for the home. Raises Unclear."""
    text = bare(entry).removeprefix("file://")
    if not text:
        raise Unclear("the entry is empty", "fill it in or remove it")
    if not all(char.isalnum() or char in "/.~_-*" for char in text):
        text = _without_notation(text)
    if text.startswith("~."):
        text = f"~/{text[1:]}"
    try:
        paths = wildcards.alternatives(text)
    except ValueError as error:
        raise Unclear(str(error), "use * or several entries") from None
    if any(".." in wildcards.split(path)[1].split("/") for path in paths):
        raise Unclear("no path has .. after a wildcard", "name the folder itself")
    return list(filter(None, paths))


def user_named(path: str) -> str | None:
    """Return the `~name` that starts a path, if one does."""
    first = path.partition("/")[0]
    return first if first[:1] == "~" and first[1:2].isalpha() and "*" not in first else None


def _without_notation(text: str) -> str:
    if text.startswith("!"):
        raise Unclear("a leading ! makes no exception", "remove it, and narrow the other entries")
    if re.search(_REGEX, text):
        raise Unclear("a path is not read as a regex", "write a glob, such as *.pem or *.{pem,key}")
    if "://" in text:
        raise Unclear("a URL is not a path", "name a file or folder of this machine")
    if "\\" in text:
        text = _without_backslashes(text)
    for variable, value in ((_HOME, "~"), (_PROJECT, ".")):
        if found := re.match(variable, text):
            text = value + text[found.end() :]
    if re.search(_VARIABLE, text):
        raise Unclear("no variable but $HOME is expanded", "write the folder out, from / or ~/")
    if not is_windows_path(text) and re.search(_SEVERAL, re.sub(r"\{[^{}]*+\}", "", text)):
        raise Unclear("several paths are read as one", "give each an entry of its own")
    return re.sub(r"(?<=/) ++\(.*\)\Z", "", text)  # a remark, as in `/srv/ (live data)`


def is_windows_path(text: str) -> bool:
    return text[:1].isalpha() and text[1:3] in (":/", ":\\")


def _without_backslashes(text: str) -> str:
    """Read each backslash as the shell's escape, or else as Windows's separator."""
    escapable = " []{}()&'!#$," + ("*?._~" if "/" in text else "")

    def replace(found: re.Match[str]) -> str:
        char = found[1]
        return wildcards.escaped(char) if char and char in escapable else f"/{char}"

    return re.sub(r"\\++(.?)", replace, text)
