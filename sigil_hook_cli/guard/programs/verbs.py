"""Programs that are judged by their subcommand, wherever the global options stand.

Such a program has too many options to declare. So a word that follows an option is tried both as
that option's value and as an operand.
"""

import itertools
import re
from collections.abc import Iterator, Sequence

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import plain
from sigil_hook_cli.guard.programs.run import Program, Run

# A program that lacks one of these refuses it, which is just as harmless.
_REHEARSALS = frozenset(
    {"--help", "-help", "--dry-run", "--dryrun", "--dryRun", "--preview-only", "--pretend"}
    | {"--what-if", "--generate-cli-skeleton"}
)
_OFF = ("none", "false", "False", "0")
# Whichever program has one of these gives it a value.
_WITH_VALUE = frozenset(
    {"--app", "--context", "--filter", "--format", "--kube-context", "--name", "--namespace"}
    | {"--output", "--profile", "--project", "--query", "--region", "--resource-group", "--stack"}
)
_MAX_WORDS = 32  # a subcommand comes early
_MAX_DOUBTS = 5


def is_rehearsal(args: Sequence[str], switches: str = "") -> bool:
    """Return whether a program only shows help, or what it would do. `switches` are its own."""
    if args and (args[-1] == "-h" or args[0] == "help"):
        return True
    own = switches.split()
    states: dict[str, bool] = {}
    for word in itertools.takewhile(lambda word: word != "--", args):
        name, _, value = word.partition("=")
        if name in _REHEARSALS or name in own:
            states[name] = value not in _OFF
        elif name == "--no-dry-run":
            states["--dry-run"] = False
        elif own and re.fullmatch("-[a-zA-Z]{2,4}", word):
            states |= {f"-{letter}": True for letter in word[1:] if f"-{letter}" in own}
    return any(states.values())


def verbs(kind: Kind, *patterns: str, rehearses: str = "", takes_value: str = "") -> Program:
    """Return a row that has an effect of this kind if one of the patterns fits.

    A pattern is a regular expression for the first operands, and after " + " one for an option that
    must be there too. `rehearses` and `takes_value` list options of this program alone.
    """

    def program(run: Run) -> None:
        args = [plain(word) for word in run.args]
        if is_rehearsal(args, rehearses):
            return
        options = [word.removesuffix("=true") for word in args if word.startswith("-")]
        starts = list(_starts(args[:_MAX_WORDS], takes_value.split()))
        for pattern in patterns:
            verb, _, needed = pattern.partition(" + ")
            if needed and not any(re.fullmatch(needed, option) for option in options):
                continue
            for start in starts:
                if found := re.match(rf"(?:{verb})(?= |$)", start):
                    run.does(kind, f"{run.name} {found[0]}".strip())
                    return

    return program


def _starts(args: Sequence[str], takes_value: Sequence[str]) -> Iterator[str]:
    """Yield the operands as one line, for each choice of the words that are options' values."""
    choices: list[tuple[str, ...]] = []
    doubts = 0
    for before, word in itertools.pairwise(["", *args]):
        if word.startswith("-") or before in _WITH_VALUE or before in takes_value:
            continue
        operand = word.replace(" ", "_")
        if not before.startswith("-") or "=" in before or before == "--":
            choices.append((operand,))
        elif doubts < _MAX_DOUBTS:
            doubts += 1
            choices.append(("", operand))
    for words in itertools.product(*choices):
        yield " ".join(filter(None, words))
