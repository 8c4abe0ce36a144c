"""grep and its like. They share their short options' letters, but not their meanings."""

from collections.abc import Sequence
from dataclasses import dataclass

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import SOME, Rough, is_known, plain, wild
from sigil_hook_cli.guard.programs.arguments import Arguments, Options, gnu
from sigil_hook_cli.guard.programs.filters import input_of
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.selections import Selection, some_of

_CONTEXT = ("-A", "-B", "-C", "--after", "--before", "--context")
_MATCH_EVERY_LINE = ("", ".", ".*", "^", "$")


@dataclass(frozen=True)
class Searches:
    """A program that prints the lines that match. Each text field lists some of its options."""

    options: Options
    patterns: str  # with one of these, every operand is a place to search
    lists_matches: str  # it prints the names of some files in place of lines
    lists_all: str = ""  # it prints the names of all the files that it would search
    no_lines: str = ""  # it prints a count, or nothing
    globs: str = ""  # these choose the files by name
    types: str = ""  # these choose the files in some other way
    recursive: str = ""  # without any, it descends into folders unasked
    context_is_optional: bool = False  # -C may or may not be followed by a number

    def __call__(self, run: Run) -> str | None:
        words = _with_context_attached(run.args) if self.context_is_optional else run.args
        arguments = self.options.read(words)
        if arguments.has("--help --version"):
            return None
        places, patterns = arguments.operands, arguments.values(self.patterns)
        if not patterns and not arguments.has(self.lists_all):
            places, patterns = places[1:], places[:1]
        if self.recursive:
            descends = arguments.has(self.recursive) or arguments.last("-d") == "recurse"
        else:
            descends = places != ["-"] and bool(places or not run.stdin)
        keeps_most = any(plain(pattern) in _MATCH_EVERY_LINE for pattern in patterns)
        if arguments.has(f"{self.lists_all} {self.lists_matches}"):
            is_all = keeps_most or arguments.has(self.lists_all)
            return self._list(run, arguments, places, descends=descends, is_all=is_all)
        if arguments.has(self.no_lines):
            return Rough("" if arguments.has("-q") else f"{SOME}\n")
        if descends:
            self._search(run, arguments, places or ["."])
            return None
        text = input_of(run, places)
        return Rough(text if keeps_most or arguments.has("-v") else some_of(text))

    def _list(
        self, run: Run, arguments: Arguments, places: list[str], *, descends: bool, is_all: bool
    ) -> str:
        paths = places
        if descends:
            everything = Selection(is_narrowed=arguments.has(self.types))
            paths = _below(run, places or ["."], self._chosen(arguments) or [everything])
        text = "".join(f"{path}\n" for path in paths)
        return Rough(text if is_all else some_of(text))

    def _search(self, run: Run, arguments: Arguments, places: list[str]) -> None:
        for place in places:
            run.does(Kind.SEARCH, place, recursive=True)
        for path in _below(run, places, self._chosen(arguments)):
            run.does(Kind.SEARCH, path)

    def _chosen(self, arguments: Arguments) -> list[Selection]:
        globs = [glob for glob in arguments.values(self.globs) if not glob.startswith("!")]
        names = [name.removeprefix("**/") for glob in globs for name in _alternatives(plain(glob))]
        return [Selection(kind="f").named(wild(name)) for name in names]


def _below(run: Run, places: list[str], selections: list[Selection]) -> list[str]:
    run.spend(len(places) * len(selections))
    return [path for place in places for each in selections for path in each.below(run, place)]


def _alternatives(glob: str) -> list[str]:
    """Return `*.{a,b}` as `*.a` and `*.b`."""
    start, _, rest = glob.partition("{")
    choices, closed, end = rest.partition("}")
    if not closed or len(glob) > 1024:
        return [glob]
    return [start + choice + end for choice in choices.split(",")]


def _with_context_attached(args: Sequence[str]) -> list[str]:
    """Drop the number after an option such as `-C 3`, so that it is not taken for the pattern."""
    words: list[str] = []
    for before, word in zip(["", *args], args, strict=False):
        is_cluster = before[:1] == "-" and before[1:].isalpha() and before[-1] in "ABC"
        is_number = word.isdigit() or not is_known(word) or word == SOME
        if not (is_number and (is_cluster or before in _CONTEXT)):
            words.append(word)
    return words


_GREP = Searches(
    gnu("""-e|--regexp= -f|--file= -v|--invert-match -c|--count -q|--quiet|--silent -V|--version
    -l|--files-with-matches -L|--files-without-match -r|-R|--recursive|--dereference-recursive
    -d|--directories= -D|--devices= -m|--max-count= -A=? -B=? -C|--context=? --after-context=
    --before-context= --binary --binary-files= --exclude= --exclude-dir= --exclude-from= --include=
    --include-dir= --group-separator= --label= --help"""),
    patterns="-e -f",
    lists_matches="-l -L",
    no_lines="-c -q",
    globs="--include",
    recursive="-r",
    context_is_optional=True,
)
_RG = Searches(
    Options("""-e|--regexp= -f|--file= -v|--invert-match -c|--count -q|--quiet -h|--help
    -V|--version -l|--files-with-matches -g|--glob|--iglob= -t|--type= -T|--type-not= -r|--replace=
    -A|--after-context= -B|--before-context= -C|--context= -d|--max-depth|--maxdepth= -E|--encoding=
    -j|--threads= -m|--max-count= -M|--max-columns= --color= --colors= --context-separator=
    --dfa-size-limit= --engine= --field-context-separator= --field-match-separator= --generate=
    --hostname-bin= --hyperlink-format= --ignore-file= --max-filesize= --path-separator= --pre=
    --pre-glob= --regex-size-limit= --sort= --sortr= --type-add= --type-clear="""),
    patterns="-e -f",
    lists_matches="-l --files-without-match",
    lists_all="--files",
    no_lines="-c -q --count-matches --type-list",
    globs="-g",
    types="-t",
)
_AG = Searches(
    Options("""-v|--invert-match -c|--count -l|--files-with-matches -g=
    -L|--files-without-matches -A=? -B=? -C=? -G|--file-search-regex= -m|--max-count= -V|--version
    -p|--path-to-ignore= -W|--width= --color-line-number= --color-match= --color-path= --depth=
    --ignore= --ignore-dir= --pager= --workers="""),
    patterns="-g",
    lists_matches="-g -l -L",
    no_lines="-c --stats-only --list-file-types",
    context_is_optional=True,
)
_ACK = Searches(
    Options("""-v|--invert-match -c|--count -l|--files-with-matches --match=
    -L|--files-without-matches -A=? -B=? -C=? --after-context= --before-context= -m|--max-count=
    -t|--type= -T= --ackrc= --files-from= --ignore-dir|--ignore-directory= --ignore-file= --output=
    --pager= --range-end= --range-start= --type-add= --type-del= --type-set="""),
    patterns="--match",
    lists_matches="-g -l -L",
    lists_all="-f",
    no_lines="-c",
    types="-t",
    context_is_optional=True,
)

PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["bzgrep", "egrep", "fgrep", "grep", "xzgrep", "zegrep", "zgrep"], _GREP),
    "ack": _ACK,
    "ag": _AG,
    "rg": _RG,
}
