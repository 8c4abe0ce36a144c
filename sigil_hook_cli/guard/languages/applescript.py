"""Reads what `osascript` runs, for its shell commands, Finder deletions and login items.

A statement is taken as a row of words and strings. Text is worked out from strings, `&`,
`quoted form of`, variables and the usual folders; anything else is unknown.
"""

import re
import shlex

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import STAR, UNKNOWN, is_known, plain
from sigil_hook_cli.guard.programs.run import Run, Source

_STRING = r'"(?:[^"\\]|\\.)*+"'
_TOKEN = re.compile(rf"(?s)({_STRING})|(?:--|#)[^\n]*|\(\*.*?(?:\*\)|\Z)|¬\s*|'s\b|[()]")
_ESCAPES = {"n": "\n", "r": "\n", "t": "\t"}
_SHELL = re.compile(
    r"\b(?:do shell script|do script|write text) (.*?)"
    r"(?= (?:with|without|in|user name|password|altering) |$)"
)
_REMOVAL = re.compile(r"\bdelete (.*)|\bmove (.*) to trash\b")
_ASSIGNMENT = re.compile(r"\bset (\w+) to (.*)")
_FOLDERS = {
    "home": "~",
    "desktop": "~/Desktop",
    "documents": "~/Documents",
    "downloads": "~/Downloads",
    "trash": "~/.Trash",
}
# The same calls in JavaScript, which `osascript -l JavaScript` runs.
_JAVASCRIPT_SHELL = re.compile(rf"""doShellScript\(\s*({_STRING}|'(?:[^'\\]|\\.)*+'|`[^`$]*+`)""")


def read(run: Run, source: Source) -> str:
    code = plain(source.code)
    for literal in _JAVASCRIPT_SHELL.findall(code):
        run.script(_unquoted(literal))
    if re.search(r"loginItems\.push\(", code):
        run.does(Kind.PERSIST, "a login item")
    _Script(run, source).follow(code)
    return UNKNOWN


def _unquoted(literal: str) -> str:
    return re.sub(r"(?s)\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), literal[1:-1])


class _Script:
    """One script. Its strings are put aside as `$1`, `$2` and so on, and read like variables."""

    def __init__(self, run: Run, source: Source) -> None:
        self._run = run
        self._values = {f"item {at} of argv": arg for at, arg in enumerate(source.args)}
        self._application = ""

    def follow(self, code: str) -> None:
        for line in _TOKEN.sub(self._put_aside, code).lower().splitlines():
            self._run.spend(1 + len(line) ** 2 // 65_536)
            self._statement(" ".join(word for word in line.split() if word != "the"))

    def _put_aside(self, found: re.Match[str]) -> str:
        if not found[1]:
            return " "
        name = f"${len(self._values)}"
        self._values[name] = _unquoted(found[1])
        return f" {name} "

    def _statement(self, line: str) -> None:
        if told := re.search(r"\btell app(?:lication)? (?:id )?(\$\d+)", line):
            self._application = self._text(told[1]).lower().removeprefix("com.apple.")
        has_files = self._application in ("finder", "system events")
        value = None
        if command := _SHELL.search(line):
            value = self._run.script(self._text(command[1])).removesuffix("\n")
        elif re.search(r"\bmake (new )?login item\b", line):
            self._run.does(Kind.PERSIST, "a login item")
        elif has_files and re.search(r"\bempty( trash\b|$)", line):
            self._run.deletes(self._path("every item of trash"), recursive=True)
        elif has_files and "login item" not in line and (removal := _REMOVAL.search(line)):
            items = removal[1] or removal[2]
            self._run.deletes(self._path(items), recursive=not items.startswith("file "))
        if assignment := _ASSIGNMENT.search(line):
            self._values[assignment[1]] = self._text(assignment[2]) if value is None else value

    def _text(self, expression: str) -> str:
        text = "".join(self._term(term.strip()) for term in expression.split("&"))
        self._run.spend(len(text) // 256)
        return text

    def _term(self, term: str) -> str:
        is_quoted = term.startswith("quoted form of ")
        term = re.sub(r"^(quoted form of |posix path of |posix file |alias )+| as \w+$", "", term)
        text = self._values.get(term, " " if term == "space" else UNKNOWN)
        if (usual := re.fullmatch(r"(?:path to )?(\w+)(?: folder)?", term)) and usual[
            1
        ] in _FOLDERS:
            text = self._values.get(term, self._run.process.expand_home(_FOLDERS[usual[1]]) + "/")
        return shlex.quote(text) if is_quoted else text

    def _path(self, reference: str) -> str:
        """Return the path of a reference such as `every file of folder "a" of home`."""
        reference = re.sub(r" (whose|where) .*", "", reference)
        names = []
        for step in reversed(re.split(r"(?<!posix path) (?:of|in) (?!argv)", reference)):
            if re.fullmatch(r"every \w+|files|folders|items|(entire )?contents", step):
                names.append(STAR)
            else:
                names.append(self._text(re.sub(r"^(disk item|file|folder|item) (?!\d)", "", step)))
        path = "/".join(names)
        if ":" in path and not path.startswith("/"):  # a disk's name, then names between colons
            path = "/" + path.partition(":")[2]
        if path.startswith("/") or not is_known(path[:1]):
            return path.replace(":", "/")
        return UNKNOWN
