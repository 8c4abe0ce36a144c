"""The settings file: which keys exist and what each may hold. Anything else is refused."""

import os
import tomllib
from typing import Any

from sigil_hook_cli.calls.classify import ToolSetting
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.core.verdicts import Denial

KEYS = {
    "authority": "text",
    "resident": "true or false",
    "state_dir": "a path",
    "local.warrant": "a path",
    "local.public_key": "text",
    "sign.api_url": "text",
    "sign.api_key": "text",
    "sign.policy_hash": "text",
    "sign.timeout_ms": "a whole number",
    "sign.ca_file": "a path",
    "sign.proxy": "text",
    "sign.agent_id": "text",
    "sign.attestation_issuer": "text",
    "sign.decision_record_jwk": "a JSON Web Key",
    "guard.enabled": "true or false",
    "guard.off": "a list of texts",
    "guard.protect": "a list of paths",
    "guard.secret": "a list of paths",
    "guard.permit": "a list of paths",
    "results.covered_tools": "a list of texts",
    "results.scanner": "a list of texts",
    "results.scanner_timeout_ms": "a whole number",
    "results.public_key": "text",
    "results.key_id": "text",
    "results.issuer": "text",
    "results.tenant_id": "text",
    "results.revocation_epoch": "a whole number",
}
_TYPES: dict[str, tuple[type, ...]] = {
    "text": (str,),
    "a path": (str,),
    "true or false": (bool,),
    "a whole number": (int,),
    "a list of texts": (list,),
    "a list of paths": (list,),
    "a JSON Web Key": (str, dict),
}
_TABLES = {key.partition(".")[0] for key in KEYS if "." in key} | {"tools"}
_TOOL_KEYS = {
    "class": "text",
    "arguments": "a list of texts",
    "remote": "true or false",
    **dict.fromkeys(("command", "path", "url", "method"), "text"),
}
MAX_BYTES = 1024 * 1024


def read_file(path: str) -> bytes:
    """At most one byte past the limit. A pipe in the file's place reads as empty, not forever."""
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
        return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1) or b""


def parse_settings(data: bytes, path: str) -> dict[str, Any]:
    """The file's values by dotted key, and its `[tools]` under "tools"."""
    try:
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
        document = tomllib.loads(data.decode("utf-8-sig"))
        values = _flatten(document)
        if "authority" not in values:
            raise ValueError('it needs authority = "local" or "sign" above its first table')
    except UnicodeDecodeError:
        raise invalid(path, "it is not saved as UTF-8") from None
    except ValueError as error:
        raise invalid(path, str(error)) from None
    return values


def invalid(path: str, problem: str) -> Denial:
    return Denial(Code.CONFIG_INVALID, f"The settings in {path} were refused: {problem}.")


def _flatten(document: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in document.items():
        if name not in _TABLES:
            values[name] = _checked(name, value, KEYS)
        elif not isinstance(value, dict):
            raise ValueError(f"{name} must be a table, written [{name}]")
        elif name == "tools":
            values[name] = {tool: _tool_setting(tool, line) for tool, line in value.items()}
        else:
            for key, member in value.items():
                values[f"{name}.{key}"] = _checked(f"{name}.{key}", member, KEYS)
    return values


def _checked(key: str, value: Any, known: dict[str, str], where: str = "") -> Any:
    if key not in known:
        import difflib

        close = difflib.get_close_matches(key, known, n=1)
        hint = f" (did you mean {close[0]}?)" if close else ""
        raise ValueError(f"there is no key {quoted(key)}{where}{hint}")
    texts = value if isinstance(value, list) else []
    if type(value) not in _TYPES[known[key]] or not all(isinstance(text, str) for text in texts):
        raise ValueError(f"{key}{where} must be {known[key]}")
    if value == "":
        raise ValueError(f"{key}{where} is empty; fill it in or leave it out")
    return value


def _tool_setting(tool: str, line: Any) -> ToolSetting:
    table = line if isinstance(line, dict) else {"class": line}
    where = f" for {quoted(tool)} in [tools]"
    values = {key: _checked(key, value, _TOOL_KEYS, where) for key, value in table.items()}
    return ToolSetting(
        tool_class=values.pop("class", ToolSetting().tool_class),
        arguments=tuple(values.pop("arguments", ())),
        remote=values.pop("remote", False),
        sources=tuple(values.items()),
    )
