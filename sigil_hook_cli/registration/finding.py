"""One line of what `doctor` reports."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """A result of a check. It never quotes a key or the Warrant, as the agent may run `doctor`."""

    level: Literal["ok", "warning", "failure"]
    text: str
    fix: str = ""

    @classmethod
    def ok(cls, text: str) -> "Finding":
        return cls("ok", text)

    @classmethod
    def warning(cls, text: str, fix: str = "") -> "Finding":
        return cls("warning", text, fix)

    @classmethod
    def failure(cls, text: str, fix: str) -> "Finding":
        return cls("failure", text, fix)
