"""The settings file: which keys exist and what each may hold. Anything else is refused."""

import os
import tomllib
from enum import Enum
from typing import Any

from sigil_hook_cli.calls.classify import ToolSetting
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.core.verdicts import Denial


class SettingType(Enum):
    """What a key may hold: how an error describes that, and the types that TOML gives it."""

    TEXT = "text", (str,)
    PATH = "a path", (str,)
    SWITCH = "true or false", (bool,)
    NUMBER = "a whole number", (int,)
    AMOUNT = "a number above 0", (int, float)
    TEXTS = "a list of texts", (list,)
    PATHS = "a list of paths", (list,)
    JWK = "a JSON Web Key", (str, dict)

    def __init__(self, description: str, types: tuple[type, ...]) -> None:
        self.description = description
        self._types = types

    def accepts(self, value: Any) -> bool:
        if self is SettingType.AMOUNT:
            return type(value) in self._types and value > 0
        members = value if isinstance(value, list) else []
        return type(value) in self._types and all(isinstance(text, str) for text in members)


KEYS = {
    "authority": SettingType.TEXT,
    "resident": SettingType.SWITCH,
    "state_dir": SettingType.PATH,
    "local.warrant": SettingType.PATH,
    "local.public_key": SettingType.TEXT,
    "sign.api_url": SettingType.TEXT,
    "sign.api_key": SettingType.TEXT,
    "sign.policy_hash": SettingType.TEXT,
    "sign.timeout_ms": SettingType.NUMBER,
    "sign.ca_file": SettingType.PATH,
    "sign.proxy": SettingType.TEXT,
    "sign.agent_id": SettingType.TEXT,
    "sign.attestation_issuer": SettingType.TEXT,
    "sign.decision_record_jwk": SettingType.JWK,
    "guard.enabled": SettingType.SWITCH,
    "guard.off": SettingType.TEXTS,
    "guard.protect": SettingType.PATHS,
    "guard.secret": SettingType.PATHS,
    "guard.permit": SettingType.PATHS,
    "backups.enabled": SettingType.SWITCH,
    "backups.days": SettingType.AMOUNT,
    "backups.max_gb": SettingType.AMOUNT,
    "results.covered_tools": SettingType.TEXTS,
    "results.scanner": SettingType.TEXTS,
    "results.scanner_timeout_ms": SettingType.NUMBER,
    "results.public_key": SettingType.TEXT,
    "results.key_id": SettingType.TEXT,
    "results.issuer": SettingType.TEXT,
    "results.tenant_id": SettingType.TEXT,
    "results.revocation_epoch": SettingType.NUMBER,
}
_TABLES = {key.partition(".")[0] for key in KEYS if "." in key} | {"tools"}
_TOOL_KEYS = {
    "class": SettingType.TEXT,
    "arguments": SettingType.TEXTS,
    "remote": SettingType.SWITCH,
    **dict.fromkeys(("command", "path", "url", "method"), SettingType.TEXT),
}
MAX_BYTES = 1024 * 1024


def read_file(path: str) -> bytes:
    """Read a file, up to one byte past the limit. A pipe reads as empty rather than blocking."""
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
        return file.read(min(os.fstat(file.fileno()).st_size, MAX_BYTES) + 1) or b""


def parse_settings(data: bytes, path: str) -> dict[str, Any]:
    """Return the settings file's values by dotted key, and its `[tools]` under "tools"."""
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


def _checked(key: str, value: Any, known: dict[str, SettingType], where: str = "") -> Any:
    if key not in known:
        import difflib

        close = difflib.get_close_matches(key, known, n=1)
        hint = f" (did you mean {close[0]}?)" if close else ""
        raise ValueError(f"there is no key {quoted(key)}{where}{hint}")
    if not known[key].accepts(value):
        raise ValueError(f"{key}{where} must be {known[key].description}")
    if value == "":
        raise ValueError(f"{key}{where} is empty; fill it in or leave it out")
    for name in value if key in ("arguments", "results.covered_tools") else ():
        _check_name(name, key + where)
    return value


def _check_name(name: str, where: str) -> None:
    """Refuse what no tool or argument is called, since its line would do nothing."""
    if not set(name).isdisjoint("*?|,"):
        raise ValueError(
            f"{where} names {quoted(name)}, but takes no pattern; give each exact name"
        )
    if not name or name != name.strip() or not name.isprintable():
        fix = quoted("".join(filter(str.isprintable, name)).strip() or "the name")
        raise ValueError(f"{where} names {quoted(name)}, with a stray character; write {fix}")


def _tool_setting(tool: str, line: Any) -> ToolSetting:
    table = line if isinstance(line, dict) else {"class": line}
    where = f" for {quoted(tool)} in [tools]"
    _check_name(tool, "[tools]")
    values = {key: _checked(key, value, _TOOL_KEYS, where) for key, value in table.items()}
    return ToolSetting(
        tool_class=values.pop("class", ToolSetting().tool_class),
        arguments=tuple(values.pop("arguments", ())),
        remote=values.pop("remote", False),
        sources=tuple(values.items()),
    )
