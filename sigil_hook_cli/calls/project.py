"""Projection: the few fields of a call that a policy may read. A digest stands for the rest."""

import hashlib
import re
from typing import Any

from sigil_hook_cli.calls import mcp
from sigil_hook_cli.calls.classify import Classified, field_value
from sigil_hook_cli.calls.gather import gather
from sigil_hook_cli.calls.intents import build_intents
from sigil_hook_cli.calls.manifest import Field, Manifest
from sigil_hook_cli.calls.model import Call, Part, ToolUse
from sigil_hook_cli.calls.sources import sources
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.calls.wire_format import WireFormat
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.formats import canon
from sigil_hook_cli.formats.strict_json import JsonObject

_TASK_ID = re.compile(r"[A-Za-z0-9_-]{1,128}")
_MAX_CONTEXT_BYTES = 8192


def project(use: ToolUse, classes: list[Classified], manifest: Manifest, paths: Resolver) -> Call:
    for name, text in {"tool_name": use.name, **use.context}.items():
        _check_cap(name, text, _MAX_CONTEXT_BYTES)
    try:
        parts = [part for found in classes for part in _parts(use, found, manifest, paths)]
        profile, digest = _bind(use.input, manifest)
    except canon.CanonError as error:
        message = f"The tool's input has no canonical form: {error}."
        raise Denial(Code.INPUT_MALFORMED, message) from None
    sent = [part.intent.get("url") for part in parts]
    whole_urls = tuple(url for url in _urls(use, classes) if url not in sent)
    task = task_id(use.session)
    return Call(use.name, tuple(parts), digest, profile, task, use.context, use.sender, whole_urls)


def _urls(use: ToolUse, classes: list[Classified]) -> list[str]:
    values = [
        gather(use.input, form) if form.gather else field_value(use.input, field.name)
        for form in (found.tool_class for found in classes)
        for field in form.fields
        if field.role == "url"
    ]
    urls = [url for value in values for url in (value if isinstance(value, list) else [value])]
    return [url for url in urls if isinstance(url, str)]


def task_id(session: str | None) -> str | None:
    """The session's id if Sign would accept it, else a stable hash of it."""
    if session is None or _TASK_ID.fullmatch(session):
        return session
    return hashlib.sha256(session.encode(errors="replace")).hexdigest()


def _bind(tool_input: JsonObject, manifest: Manifest) -> tuple[str, str]:
    try:
        return canon.PROFILE, canon.digest(tool_input)
    except canon.CanonError:
        if manifest.wire == WireFormat.FROZEN:
            raise
        from sigil_hook_cli.formats import commit  # slow to import, and few calls need it

        return commit.PROFILE, commit.digest(tool_input)


def _parts(use: ToolUse, found: Classified, manifest: Manifest, paths: Resolver) -> list[Part]:
    tool_class = found.tool_class
    exposed = {name: use.input[name] for name in found.exposed if name in use.input}
    parts = []
    for source in sources(use, tool_class, manifest):
        projection = _projection(tool_class.fields, source)
        if tool_class.effect == ToolEffect.MCP:
            intents = [mcp.intent_for(*mcp.identity(use))]
        else:
            intents = build_intents(use.name, tool_class, projection, manifest, paths)
        effect = tool_class.effect
        if effect == ToolEffect.PATCH:
            effect = ToolEffect.DELETE if source["operation"] == "delete" else ToolEffect.WRITE
        digest = canon.digest(projection)
        chain_id = (
            int(projection["chainId"]) if effect == ToolEffect.EVM and source["chainId"] else None
        )
        for intent in intents:
            if exposed:
                intent.setdefault("metadata", {})["arguments"] = exposed
            parts.append(
                Part(tool_class.name, effect, found.remote, projection, digest, intent, chain_id)
            )
    return parts


def _projection(fields: tuple[Field, ...], source: JsonObject) -> JsonObject:
    projection = {}
    for field in fields:
        value = field_value(source, field.name)
        if value is None and field.required:
            raise Denial(Code.INPUT_MALFORMED, f"The call has no {field.name}.")
        if isinstance(value, str) or (value is not None and not field.only_text):
            projection[field.name] = _project_field(field, value)
    return projection


def _project_field(field: Field, value: Any) -> str | list[str]:
    if not field.max_count or not isinstance(value, list):
        return _project_text(field, value)
    if len(value) > field.max_count:
        message = f"{field.name} has {len(value):,} entries; the limit is {field.max_count:,}."
        raise Denial(Code.INPUT_OVERSIZE, message)
    return [_project_text(field, element) for element in value]


def _project_text(field: Field, value: Any) -> str:
    if isinstance(value, dict | list):
        raise Denial(Code.INPUT_MALFORMED, f"The call's {field.name} is not a string.")
    text = value if isinstance(value, str) else _as_json(value)
    if field.role in ("url", "uri"):
        text = _without_credentials(field, text)
    _check_cap(field.name, text, field.cap)
    return text


def _as_json(value: Any) -> str:
    from sigil_hook_cli.formats import commit  # slow to import, and few calls need it

    return commit.encode(value).decode()


def _without_credentials(field: Field, text: str) -> str:
    from sigil_hook_cli.formats import urls  # slow to import, and most calls have no URL

    try:
        return urls.without_credentials(text)
    except urls.UrlError as error:
        message = f"The call's {field.name} was refused: {error}."
        raise Denial(Code.INPUT_MALFORMED, message) from None


def _check_cap(name: str, text: str, cap: int) -> None:
    size = len(text.encode())
    if size > cap:
        raise Denial(Code.INPUT_OVERSIZE, f"{name} has {size:,} bytes; the limit is {cap:,}.")
