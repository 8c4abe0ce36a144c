"""One scan that rewrites what tree-sitter-bash would misread or silently lose.

Here-documents and backquoted text are lifted out, to be parsed apart. Comments and line
continuations go, `<<<` becomes a plain redirect, an escape becomes a quoted character, and
`[[ ... ]]` becomes a plain `test` of its words.
"""

import re
from typing import NamedTuple

from sigil_hook_cli.guard.effects import SOME, Unreadable

HEREDOC = "\ue010"  # followed by an index into the lifted texts
BACKQUOTE = "\ue011"  # likewise
HERE_STRING = "\ue012"  # followed by the word itself
MAX_NESTING = 48

_SUBSHELL = r"\((?=\([^()]*+\)(?!\)))"  # the first of two that only look like arithmetic
_EXPANSIONS = rf"\\.|`|\${_SUBSHELL}|\$\(\(|\$\(|\$\{{"
_QUOTES = r"""|\$'|\$"|['"]"""
_EXTGLOB = r"[@!+*?]\([\w.*|/-]++\)"
_WORD_START = r"(?<![^ \t\n;&|(])"
_ODD_SPACE = r"[^\S \t\n\r]|\r(?!\n)"  # part of a word to bash, and a blank to the grammar
_TOKENS = {
    "code": re.compile(
        rf"{_EXPANSIONS}{_QUOTES}|\n|{_EXTGLOB}|{_SUBSHELL}|\(\(|[()]|<<<[ \t]*|<<-?|<>|;;?&|"
        + rf"{_ODD_SPACE}|\$\$|\$(?=[\s)|;&])|"
        + _WORD_START
        + r"(?:\#|\{(?=[^\s(])|(?:\[\[?|=[=~]++)(?=[\s;]|$)|case\s(?=[^\n;]{1,200}?\sin\s)|esac\b"
        r"|time\s(?=\s*(?:[{(!]|\[\[|for\s|while\s|if\s)))",
        re.DOTALL,
    ),
    "test": re.compile(
        rf"{_EXPANSIONS}{_QUOTES}|[<>]\(|(?<![^\s)])\]\](?![^\s;&|)<>])"
        r"|[][(){}<>&|;#=\n]|\$(?=[\s|)])",
        re.DOTALL,
    ),
    "quotes": re.compile(_EXPANSIONS + '|"', re.DOTALL),
    "braces": re.compile(_EXPANSIONS + r"""|['"}]""", re.DOTALL),
    "arithmetic": re.compile(_EXPANSIONS + r"""|["()]|(?<=\d)\#""", re.DOTALL),
}
_TOKENS["heredoc"] = _TOKENS["quotes"]
_OPENS = {
    "$(": ["code"],
    "<(": ["code"],
    ">(": ["code"],
    "$((": ["code", "arithmetic"],
    "((": ["code", "arithmetic"],
    "${": ["braces"],
    '$"': ["quotes"],
    "[[": ["test"],
}
# Each becomes something that runs the same commands, and that the grammar reads.
_PLAINER = {
    '$"': '"',
    "$(": "$( ",
    "(": "( ",
    "[[": " ( test",  # a subshell is an error wherever "[[" would be a mere word
    "]]": ")",
    "$": "'$'",
    "$$": "$$",
    "<>": ">",
    ";&": ";;",
    ";;&": ";;",
    "{": "''{",  # it starts a word, not a group
    "[": "'['",
}
_QUOTED = {"'": r"[^']*+'", "$'": r"(?:[^'\\]++|\\.)*+'", "`": r"(?:[^`\\]++|\\.)*+`"}
_TAG = r"""[ \t]*((?:'[^']*+'|"[^"]*+"|\\.|(?!\r\n)[^ \t\n;&|<>()'"\\])++)"""


class Lifted(NamedTuple):
    text: str
    expands: bool  # for a here-document: its tag was not quoted


class _Waiting(NamedTuple):
    place: int
    tag: str
    strips_tabs: bool
    expands: bool


def repair(text: str, *, as_heredoc: bool = False) -> tuple[str, list[Lifted]]:
    """With `as_heredoc`, `text` is the body of one, and comes back as a double-quoted word."""
    text = re.sub(f"[{HEREDOC}-{HERE_STRING}]", "\ufffd", text)  # only this scan writes those
    scanner = _Scanner(text, "heredoc" if as_heredoc else "code")
    repaired = scanner.scan()
    return (f'"{repaired}"' if as_heredoc else repaired), scanner.lifted


class _Scanner:
    def __init__(self, text: str, context: str) -> None:
        self.lifted: list[Lifted] = []
        self._text = text
        self._at = 0
        self._contexts = [context]
        self._cases: list[int] = []  # the depth of each open `case`, whose ")" closes nothing
        self._waiting: list[_Waiting] = []

    def scan(self) -> str:
        pieces = []
        while token := _TOKENS[self._contexts[-1]].search(self._text, self._at):
            pieces.append(self._text[self._at : token.start()])
            self._at = token.end()
            pieces.append(self._rewrite(token[0]))
            if len(self._contexts) > MAX_NESTING:
                raise Unreadable(f"it is nested more than {MAX_NESTING} levels deep")
        return "".join(pieces) + self._text[self._at :]

    def _rewrite(self, token: str) -> str:
        context = self._contexts[-1]
        if token[0] == "\\":
            return _escape(token[1], context)
        if token in _QUOTED:
            return self._quoted(token)
        if token in _OPENS:
            self._contexts += _OPENS[token]
            return _PLAINER.get(token, token)
        if context == "test" and token not in ('"', "]]"):
            return " "
        if context == "arithmetic" and token == "#":
            return "+"  # after a base, as in 10#$n
        if token == '"' and context == "heredoc":
            return '\\"'
        if token in ('"', "(") and context != "quotes":
            self._contexts.append("quotes" if token == '"' else context)
        elif token in ('"', "}", ")", "]]"):
            if len(self._contexts) > 1 and self._cases[-1:] != [len(self._contexts)]:
                self._contexts.pop()
        else:
            return self._rewrite_code(token)
        return _PLAINER.get(token, token)

    def _rewrite_code(self, token: str) -> str:
        if token == "\n":
            self._lift_heredocs()
        elif token == "#":
            self._take(r"[^\n]*")
            return ""
        elif token.startswith("<<<"):
            return "<" + HERE_STRING
        elif token.startswith("<<"):
            return self._start_heredoc(strips_tabs=token == "<<-")
        elif token in _PLAINER:
            return _PLAINER[token]
        elif token[0] == "=" or token.isspace():
            return f"'{token}'"
        elif token.endswith(")"):  # an extended pattern: all but some names, or one of them
            return "*" if token[0] == "!" else "''{" + token[2:-1].replace("|", ",") + f",{SOME}}}"
        elif token.startswith("time"):
            return ""
        elif token.startswith("case"):
            self._cases.append(len(self._contexts))
        elif self._cases:
            self._cases.pop()
        return token

    def _quoted(self, opener: str) -> str:
        rest = self._take(_QUOTED[opener])
        if rest is None:
            raise Unreadable(f"a {opener[-1]} is never closed")
        if opener != "`":
            return opener + rest
        self.lifted.append(Lifted(re.sub(r"\\([`$\\])", r"\1", rest[:-1]), True))
        return f"$({BACKQUOTE}{len(self.lifted) - 1})"

    def _start_heredoc(self, *, strips_tabs: bool) -> str:
        written = (self._take(_TAG) or "").lstrip(" \t")
        if not written:
            raise Unreadable("a here-document has no tag")
        tag = re.sub(r"""['"\\]""", "", written)
        self._waiting.append(_Waiting(len(self.lifted), tag, strips_tabs, tag == written))
        self.lifted.append(Lifted("", False))
        return f"<{HEREDOC}{len(self.lifted) - 1}"

    def _lift_heredocs(self) -> None:
        for place, tag, strips_tabs, expands in self._waiting:
            lines = []
            while self._at < len(self._text):
                end = self._text.find("\n", self._at) % (len(self._text) + 1)
                line = self._text[self._at : end]
                line = line.lstrip("\t") if strips_tabs else line
                # Inside a substitution, bash also takes "TAG)" for the end.
                if line.startswith(tag + ")") and len(self._contexts) > 1:
                    self._at = end - len(line) + len(tag)
                    break
                self._at = min(end + 1, len(self._text))
                if line.removesuffix("\r") == tag:
                    break
                lines.append(line + "\n")
            self.lifted[place] = Lifted("".join(lines), expands)
        self._waiting.clear()

    def _take(self, pattern: str) -> str | None:
        found = re.compile(pattern, re.DOTALL).match(self._text, self._at)
        if found is None:
            return None
        self._at = found.end()
        return found[0]


def _escape(char: str, context: str) -> str:
    if char == "\n":
        return ""
    if context == "heredoc" and char == '"':
        return '\\\\\\"'  # there, the backslash stays
    if context not in ("code", "test"):
        return "\\" + char
    return '"\'"' if char == "'" else f"'{char}'"
