"""How a statement can end."""

from typing import NamedTuple

from sigil_hook_cli.guard.model.state import State, join


class Ending(NamedTuple):
    """The state if a statement succeeds, and if it fails. None is what cannot happen.

    Most commands leave the same state either way. Then both are one object, which is divided
    only if something goes on to depend on the status.
    """

    ok: State | None
    failed: State | None

    @classmethod
    def of(cls, state: State | None, status: bool | None = None) -> "Ending":
        """Return the ending with one state, and a status that is None if it is not known."""
        return cls(None if status is False else state, None if status else state)

    def divided(self) -> "Ending":
        ok = self.ok
        if ok is None or ok is not self.failed:
            return self
        return Ending(ok.with_share(ok.share / 2), ok.with_share(ok.share / 2))

    def state(self) -> State | None:
        """Return the state whatever the status."""
        return self.ok if self.ok is self.failed else join(self.failed, self.ok)

    def status(self) -> bool | None:
        return None if bool(self.ok) == bool(self.failed) else bool(self.ok)


NEVER = Ending(None, None)


def merge(first: Ending, second: Ending) -> Ending:
    """Return the ending of a statement that ends in one of two ways."""
    if first is NEVER or second is NEVER:
        return second if first is NEVER else first
    if first.ok is first.failed and second.ok is second.failed:
        return Ending.of(join(first.ok, second.ok))
    first, second = first.divided(), second.divided()
    return Ending(join(first.ok, second.ok), join(first.failed, second.failed))
