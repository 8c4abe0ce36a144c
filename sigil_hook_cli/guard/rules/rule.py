"""A rule, and an effect that breaks it."""

from typing import NamedTuple

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.guard.model.effects import Effect


class Rule(NamedTuple):
    id: str  # its family, a dot and its own name. People refer to it, so it never changes
    code: Code
    reason: str  # for the agent
    source: str = ""  # for the operator alone: the line of the Warrant that it comes from


class Violation(NamedTuple):
    rule: Rule
    effect: Effect

    def __str__(self) -> str:
        source = f" ({self.rule.source})" if self.rule.source else ""
        return f"{self.rule.id}: {self.effect}{source}"
