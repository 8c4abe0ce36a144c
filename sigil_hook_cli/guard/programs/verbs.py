"""Programs that are judged by their subcommand, wherever the global options stand."""

import re
from collections.abc import Sequence

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.run import Program, Run

_REHEARSALS = frozenset(
    {"--help", "-help", "--dry-run", "--dryrun", "--preview-only", "--pretend", "--what-if"}
    | {"--generate-cli-skeleton", "--sql"}
)
_MAX_WORDS = 24  # a subcommand comes early


def split(args: Sequence[str], valued: str = "", *, in_order: bool = False) -> Arguments:
    return Options(" ".join(f"{name}=" for name in valued.split()), in_order=in_order).read(args)


def is_rehearsal(args: Sequence[str]) -> bool:
    """Whether it only shows help, or what it would do."""
    if args and (args[-1] in ("-h", "help") or args[0] == "help"):
        return True
    options = (word.partition("=") for word in args)
    return any(name in _REHEARSALS and value not in ("none", "false") for name, _, value in options)


def verbs(kind: Kind, *patterns: str) -> Program:
    """A pattern is a regular expression for the first operands, then any options it needs."""

    def program(run: Run) -> None:
        if is_rehearsal(run.args):
            return
        options = [word.removesuffix("=true") for word in run.args if word.startswith("-")]
        for pattern in patterns:
            verb, _, needed = pattern.partition(" + ")
            if needed and not any(re.fullmatch(needed, option) for option in options):
                continue
            for start in _readings(run.args[:_MAX_WORDS]):
                if found := re.match(rf"(?:{verb})(?= |$)", start):
                    run.does(kind, f"{run.name} {found[0]}".strip())
                    return

    return program


def _readings(args: Sequence[str]) -> list[str]:
    """The operands, with and without each leading word that may be an option's value."""
    operands: list[str] = []
    certain: list[str] = []
    doubtful = 0
    for before, word in zip(["", *args], args, strict=False):
        if not word.startswith("-"):
            operands.append(word.replace(" ", "_"))
            if not before.startswith("-") or "=" in before:
                certain.append(operands[-1])
            elif not certain:
                doubtful += 1
    return [" ".join(certain), *(" ".join(operands[at:]) for at in range(doubtful + 1))]
