"""A tool call before and after projection."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.formats.strict_json import JsonObject

HTTP_METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
MODEL_INFERENCE = "model.inference"  # the action of a check on a model budget
_MAIN_FIELDS = ("command", "url", "path", "query", "description", "skill", "to", "targetAddress")


class Sender(NamedTuple):
    """What only the calling program can say. None of it is ever read from a tool's input."""

    is_intent: bool = False  # it wrote the intent itself, so there is no tool and no envelope
    request: Mapping[str, str] = {}  # Sign's framework, agentId and txCommit, in place of ours
    metadata: Mapping[str, Any] = {}


class ToolUse(NamedTuple):
    """What the host sent. `input` holds file contents and secrets, so it goes no further."""

    name: str
    input: JsonObject
    session: str | None
    server: str | None  # an MCP server's real name, where the host gives it
    context: dict[str, str]
    sender: Sender = Sender()
    server_tool: str | None = None  # and its tool's, where a program gives that


class Part(NamedTuple):
    """One thing that a call does. Most calls have one part, and every part must be allowed."""

    tool_class: str
    effect: ToolEffect
    remote: bool  # it runs on another machine, whose files are not ours to consult
    projection: JsonObject
    projection_digest: str
    intent: JsonObject  # Sign's own fields, without the host's envelope
    chain_id: int | None = None


class Call(NamedTuple):
    """All that the authority, the guard and the ledger ever see of a tool call."""

    tool: str
    parts: tuple[Part, ...]
    binding_digest: str
    binding_profile: str
    task_id: str | None
    context: dict[str, str]
    sender: Sender = Sender()
    whole_urls: tuple[str, ...] = ()  # those that lost credentials; never sent or recorded

    def code_length(self) -> int:
        """Return how many characters of commands and code the guard has to read."""
        return sum(len(part.intent.get("command", "")) for part in self.parts)

    def as_json(self) -> JsonObject:
        data = self._asdict() | {"parts": [part._asdict() for part in self.parts]}
        del data["whole_urls"], data["sender"]
        return data | ({"sender": self.sender._asdict()} if any(self.sender) else {})

    @classmethod
    def from_json(cls, data: JsonObject) -> "Call":
        parts = tuple(
            Part(**part | {"effect": ToolEffect(part["effect"])}) for part in data["parts"]
        )
        return cls(**data)._replace(parts=parts, sender=Sender(**data.get("sender", {})))


def gist(fields: JsonObject) -> str:
    """Return the one field that says most about a part of a call."""
    return str(next((fields[name] for name in _MAIN_FIELDS if name in fields), fields["action"]))
