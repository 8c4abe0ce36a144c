"""The files of a work tree that git could not bring back."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from sigil_hook_cli.facts.git_process import Git
from sigil_hook_cli.facts.work import FILES, Work


class Uncommitted(NamedTuple):
    """Absolute paths. An untracked or ignored one may be a folder, which stands for all in it."""

    edited: list[str]
    untracked: list[str]
    ignored: list[str]


def uncommitted(git: Git, below: Sequence[str], work: Work) -> Uncommitted:
    """Return the work of these kinds at or below these absolute paths. Raises GitFailed."""
    arguments = ["status", "--porcelain", "-z", "--no-renames"]
    arguments.append("-unormal" if work & (Work.UNTRACKED | Work.IGNORED) else "-uno")
    arguments += ["--ignored=matching"] if Work.IGNORED in work else []
    found = Uncommitted([], [], [])
    for line in os.fsdecode(git.run(*arguments, "--", *below)).split("\0")[:-1]:
        state, path = line[:2], f"{git.root}/{line[3:].rstrip('/')}"
        kind = {"??": Work.UNTRACKED, "!!": Work.IGNORED}.get(state, Work.EDITS)
        if kind in work:
            found[list(FILES).index(kind)].append(path)
    return found
