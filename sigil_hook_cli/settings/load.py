"""The settings in force for one call. The file is read anew each time, so edits apply at once.

A repository can set a hook's environment. So the environment supplies only what is missing of
the key and the policy hash, never the origin, the CA, a proxy or a switch.
"""

import functools
import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from sigil_hook_cli.calls.classify import ToolSetting, check_setting
from sigil_hook_cli.calls.manifest import Manifest, load_manifest
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import FLAGS, Invocation, check_framework, read_flags
from sigil_hook_cli.core.locations import default_path, default_state_dir
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.guard.policy import GuardPolicy
from sigil_hook_cli.settings.file import KEYS, SettingType, invalid, parse_settings, read_file
from sigil_hook_cli.settings.guarded import guard_policy
from sigil_hook_cli.wire import DEFAULT_HOST, KEY_VARIABLES, PACKAGE

STARTER_WARRANT = f"{PACKAGE}/warrant/starter.md"
DEFAULT_ORIGIN = "https://sign.sigilcore.com"
_SIGN_VARIABLES = (*KEY_VARIABLES, "SIGIL_POLICY_HASH")
_REMEMBERED = 32


class SignSettings(NamedTuple):
    api_url: str
    api_key: str | None
    policy_hash: str | None
    timeout_ms: int
    ca_file: str | None
    proxy: str | None
    agent_id: str
    attestation_issuer: str
    decision_record_jwk: str | None

    def __repr__(self) -> str:  # keeps the key out of tracebacks and logs
        return f"SignSettings({self.api_url})"


class Settings(NamedTuple):
    path: str  # where the file is, or would be
    manifest: Manifest
    authority: str
    resident: bool
    verbose: bool
    home: str
    state_dir: str
    warrant: str
    public_key: str | None
    sign: SignSettings
    tools: dict[str, ToolSetting]
    guard: GuardPolicy | None  # None if it is off
    results: dict[str, Any]  # that table, for the proxy


def load_settings(invocation: Invocation, *, may_be_missing: bool = False) -> Settings:
    """Load the settings for one call. The result is cached and shared, so do not change it."""
    given = _Given(
        tuple(invocation.arguments),
        tuple(invocation.env.items()),
        invocation.cwd,
        tuple(invocation.overrides.items()),
    )
    path, is_named = _locate(given)
    return _settings(given, path, _read(path, must_exist=is_named and not may_be_missing))


class _Given(NamedTuple):
    """An invocation that can be a cache's key."""

    arguments: tuple[str, ...]
    env: tuple[tuple[str, str], ...]
    cwd: str
    overrides: tuple[tuple[str, object], ...]


@functools.lru_cache(maxsize=_REMEMBERED)
def _locate(given: _Given) -> tuple[str, bool]:
    named = read_flags(given.arguments).get("--config")
    return (_absolute(named, given.cwd), True) if named else (default_path(), False)


@functools.lru_cache(maxsize=_REMEMBERED)
def _settings(given: _Given, path: str, data: bytes | None) -> Settings:
    env, flags = dict(given.env), read_flags(given.arguments)
    manifest = load_manifest(flags.get("--host", DEFAULT_HOST))
    if "--framework" in flags:
        manifest = manifest._replace(framework=check_framework(flags["--framework"]))
    values = {} if data is None else _from_file(data, path)
    values |= values_of_flags(flags, given.cwd) | dict(given.overrides)

    wants_sign = any(key.startswith("sign.") for key in values) or any(
        map(env.get, _SIGN_VARIABLES)
    )
    authority = values.get("authority") or manifest.default_authority
    authority = authority or ("sign" if wants_sign else "local")
    if authority not in ("local", "sign"):
        message = f'The authority is {quoted(authority)}; it must be "local" or "sign".'
        raise Denial(Code.CONFIG_INVALID, message)
    if authority == "sign" and "--warrant" in flags:
        message = "Sign is the authority, so --warrant would be ignored. Add --authority local."
        raise Denial(Code.CONFIG_INVALID, message)
    for tool, setting in values.get("tools", {}).items():
        if problem := check_setting(tool, setting, manifest):
            raise invalid(path, f"[tools] names {quoted(tool)}, but {problem}")

    state_dir = values.get("state_dir") or default_state_dir()
    home = os.path.normpath(env.get("HOME") or os.path.expanduser("~"))
    return Settings(
        path=path,
        manifest=manifest,
        authority=authority,
        resident=values.get("resident", True),
        verbose="--verbose" in flags,
        home=home,
        state_dir=state_dir,
        warrant=values.get("local.warrant", STARTER_WARRANT),
        public_key=values.get("local.public_key"),
        sign=_sign_settings(values, env),
        tools=values.get("tools", {}),
        guard=guard_policy(values, path, state_dir, home, env),
        results={key[8:]: value for key, value in values.items() if key.startswith("results.")},
    )


def _read(path: str, *, must_exist: bool) -> bytes | None:
    try:
        return read_file(path)
    except (FileNotFoundError, NotADirectoryError):
        if not must_exist and not os.path.lexists(path):
            return None
        raise Denial(Code.CONFIG_MISSING, f"The settings file {path} is missing.") from None
    except OSError as error:
        raise invalid(path, f"it cannot be read ({error.strerror})") from None


def _from_file(data: bytes, path: str) -> dict[str, Any]:
    values, folder = parse_settings(data, path), os.path.dirname(path)
    for key, value in values.items():
        if KEYS.get(key) is SettingType.PATH:
            values[key] = _absolute(value, folder)
    return values


def values_of_flags(flags: dict[str, str], cwd: str) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for flag, text in flags.items():
        key = FLAGS[flag].setting
        if key is None:
            continue
        if KEYS[key] is SettingType.SWITCH:
            values[key] = False  # every switch turns something off
        elif KEYS[key] is SettingType.PATH:
            values[key] = _absolute(text, cwd)
        elif KEYS[key] is not SettingType.NUMBER:
            values[key] = text
        elif text.isdecimal():
            values[key] = int(text)
        else:
            raise Denial(Code.CONFIG_INVALID, f"The hook's flag {flag} needs a whole number.")
    return values


def _absolute(path: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


def _sign_settings(values: dict[str, Any], env: Mapping[str, str]) -> SignSettings:
    keys = [values.get("sign.api_key"), *map(env.get, KEY_VARIABLES)]
    jwk = values.get("sign.decision_record_jwk")
    timeout_ms = values.get("sign.timeout_ms", 2500)
    if timeout_ms < 1:
        raise Denial(Code.CONFIG_INVALID, "Sign's timeout_ms must be at least 1.")
    return SignSettings(
        api_url=values.get("sign.api_url", DEFAULT_ORIGIN),
        api_key=next(filter(None, keys), None),
        policy_hash=values.get("sign.policy_hash") or env.get("SIGIL_POLICY_HASH"),
        timeout_ms=timeout_ms,
        ca_file=values.get("sign.ca_file"),
        proxy=values.get("sign.proxy"),
        agent_id=values.get("sign.agent_id", "agent"),
        attestation_issuer=values.get("sign.attestation_issuer", "sigil-core"),
        decision_record_jwk=json.dumps(jwk, default=str) if isinstance(jwk, dict) else jwk,
    )
