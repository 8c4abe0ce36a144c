from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """The agent may run `doctor`, so a finding never quotes a key or the Warrant."""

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
