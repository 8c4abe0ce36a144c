"""One thing to tell a Warrant's author."""

from typing import Literal, NamedTuple

Level = Literal["error", "warning", "note"]


class LintFinding(NamedTuple):
    """A trap's cause and fix never quote the Warrant, because the agent may be shown them."""

    level: Level
    kind: str
    cause: str
    fix: str
    line: int | None = None
    corrected: str | None = None  # the line as it should be, which is for the operator alone
