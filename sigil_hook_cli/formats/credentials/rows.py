"""What a row of the table of shapes is, and the ways of writing one."""

from collections.abc import Callable
from typing import NamedTuple

from sigil_hook_cli.formats.credentials import values


class Shape(NamedTuple):
    name: str
    hints: str  # in lower case, separated by commas
    pattern: str  # matched at the place of a hint
    # A token names itself by its prefix, and needs no test. Anything else is known only by what
    # stands before it, and this says whether the value is a credential.
    test: Callable[[str], bool] | None = None
    needs: str = ""  # for a common hint: words of which the text must also have one


START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
ALNUM, WORD, BASE64 = "[A-Za-z0-9]", "[A-Za-z0-9_-]", "[A-Za-z0-9+/=]"


# A value in quotes, or a bare one. Quotes that hold what looks like more of a command are more
# likely the end of one string and the start of the next, as in `echo "password: " && echo "b"`.
QUOTED = (
    r"""\\*'((?:[^\s'\\]|\\(?!\\*')| (?<![;&|'] )(?![-;&|<>'\s]))++)\\*'"""
    r"""|\\*"((?:[^\s"\\]|\\(?!\\*")| (?<![;&|"] )(?![-;&|<>"\s]))++)\\*\""""
)
BARE = r"""((?:[^\s"'`;&|<>()\\,{}\[\]]|\\[^\w\s"'\\])++)(?![(\[{])"""
VALUE = f"(?:{QUOTED}|{BARE})"
OPENING = r"""\\*["']?"""
_TYPE = r"[\w&][\w&'\[\]| ]{0,30}+"
SPACE = r"(?:[ \t]|\\\n)++"
ARGUMENT = r"""(?:"[^"]{0,2000}+"|'[^']{0,2000}+'|\\.|[^\s;&|"'\\])++"""


def named(hints: str, word: str, test: Callable[[str], bool], needs: str = "") -> list[Shape]:
    """Return the ways of giving a value to a name that ends in `word`."""
    name = f"(?i:{word})"
    closed = rf"""{name}(?:\\*["']\]?)?"""
    # NAME=value and ?name=value; "name": "value" and name = "value"; <name>value</name>
    plainly = rf"{name}=(?!=){BARE}(?![,)])|{closed}[ \t]*+(?::=?|=>?)[ \t]*+(?:{QUOTED})"
    plainly += rf"|{name}>([^\s<>]++)</"
    plainly += rf'|{name}": ?"([^"\\\n]++)"(?= ?[,}}\r\n])'  # JSON's quotes are sure
    plainly += rf"|{name} (?:\|\||\?\?) (?:{QUOTED})"
    # ${NAME:-default}; NAME: str = "value"; the name and the value as two members, or a YAML block
    plainly += rf"|{name}:[-=]([^\s$\"'{{}}]++)\}}|{name}: ?{_TYPE} ?= ?(?:{QUOTED})"
    plainly += rf"|{closed},?\s++{OPENING}(?i:value){OPENING} ?[:=] ?{VALUE}"
    plainly += rf"|{name}: [>|][-+]?\r?\n ++([\w+/=.-]++)(?=\r?\n|$)"
    # As a header, in YAML, in an INI file or in a list. Source code looks much the same.
    line = rf"""{name}(?::(?!:)|[ \t]++=)[ \t]*+{BARE}(?=[ \t\r]*+(?:$|[\n#]|\\[nr])|\\*["'])"""
    line += rf"|{name}=(?!=){BARE}(?=[,)])"
    return [
        Shape("assigned", hints, plainly, test, needs),
        Shape("assigned", hints, line, lambda text: test(text) and not values.is_code(text), needs),
    ]


def flag(word: str, test: Callable[[str], bool], needs: str) -> Shape:
    """Return the shape of a long option that ends in `word`, with its value after a space."""
    name = rf"--(?!no-)(?:[a-z0-9]++[-_.]){{0,3}}?(?:{word})"
    return Shape("option", "--", name + SPACE + VALUE, test, needs)


def option(
    programs: str, ending: str, test: Callable[[str], bool] = values.is_password, needs: str = ""
) -> Shape:
    """Return the shape of an option whose value is a credential only for these programs."""
    hints = ",".join(dict.fromkeys(program.split()[0] for program in programs.split(",")))
    program = "(?:{})".format(programs.replace(",", "|").replace(" ", SPACE))
    others = rf"(?:{SPACE}(?!\S{{0,80}}?{program}){ARGUMENT}){{0,40}}?"
    pattern = rf"{START}{program}[\w-]{{0,8}}+{others}{SPACE}{ending}"
    return Shape("option", hints, pattern, test, needs or _last_words(programs))


def _last_words(programs: str) -> str:
    return ",".join(program.split()[-1] for program in programs.split(","))


def operand(command: str, skipped: int = 0) -> Shape:
    """Return the shape of a command's operand, after its switches and `skipped` other operands."""
    before = rf"(?:{SPACE}-[\w=-]++)*+(?:{SPACE}{ARGUMENT}){{{skipped}}}"
    pattern = START + command.replace(" ", SPACE) + before + SPACE + VALUE
    return Shape("operand", command.split()[0], pattern, values.is_made_up, _last_words(command))


def argument(functions: str, skipped: str) -> Shape:
    """Return the shape of a function's argument in quotes, after `skipped` others (a range)."""
    hints = ",".join(f"{function}(" for function in functions.split(","))
    other = r"(?:\{[^{}]{0,200}+\}|[^,(){}\n]{1,200}+),\s*+"
    pattern = rf"[\w.]++\((?:{other}){{{skipped}}}(?:{QUOTED})\s*[,)]"
    return Shape("argument", hints, pattern, values.is_made_up)


def short(letter: str) -> str:
    return rf"-{letter}(?:{SPACE}|=)?{VALUE}"
