"""The settings in force for one call. The file is read anew each time, so edits apply at once.

A repository can set a hook's environment. So the environment supplies only what is missing of
the key and the policy hash, never the origin, the CA, a proxy or a switch.
"""

import contextlib
import functools
import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from sigil_hook_cli.calls.classify import ToolSetting, check_setting
from sigil_hook_cli.calls.manifest import Manifest, load_manifest
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import Invocation, check_framework, read_flags
from sigil_hook_cli.core.locations import (
    STATE_FILES,
    config_folders,
    default_path,
    default_state_dir,
    home_folder,
    state_folders,
)
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.guard.policy import GuardPolicy
from sigil_hook_cli.hosts.payload import payload_format_of
from sigil_hook_cli.settings.file import invalid, read_file
from sigil_hook_cli.settings.guarded import guard_policy
from sigil_hook_cli.settings.scopes import Scope, flags_for, stored_scopes
from sigil_hook_cli.settings.values import absolute, table_of, values_of_file, values_of_flags
from sigil_hook_cli.wire import DEFAULT_HOST, KEY_VARIABLES, PACKAGE, flag_value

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


class BackupSettings(NamedTuple):
    enabled: bool = True
    days: float = 14
    max_gb: float = 2


class Settings(NamedTuple):
    path: str  # where the file is, or would be
    entry_path: str  # the same, unless this project has its own. A resident is known by it
    scoped: dict[str, str]  # the flags that this project's scoped installs add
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
    backups: BackupSettings
    results: dict[str, Any]  # that table, for the proxy


def load_settings(invocation: Invocation, *, may_be_missing: bool = False) -> Settings:
    """Load the settings for one call. The result is cached and shared, so do not change it."""
    given = _Given(
        tuple(invocation.arguments),
        tuple(invocation.env.items()),
        invocation.cwd,
        tuple(invocation.overrides.items()),
    )
    named, host, home = _locate(given)
    path = entry_path = named or default_path(invocation.env)
    scopes = stored_scopes(home)
    scoped = _scoped_flags(scopes, host, invocation, home, path)
    if projects_own := flag_value(list(scoped), "--config"):
        path = named = projects_own
    data = _read(path, must_exist=bool(named) and not may_be_missing)
    others = _other_settings(scopes, entry_path, path, invocation.env) if scopes else ()
    return _settings(given, _Found(entry_path, path, data, scopes, scoped, others))


class _Given(NamedTuple):
    """An invocation that can be a cache's key."""

    arguments: tuple[str, ...]
    env: tuple[tuple[str, str], ...]
    cwd: str
    overrides: tuple[tuple[str, object], ...]


class _Found(NamedTuple):
    """All that was read from the disk, which is the rest of that key."""

    entry_path: str
    path: str
    data: bytes | None
    scopes: tuple[Scope, ...]
    scoped: tuple[str, ...]  # the flags of those that apply
    others: tuple[tuple[str, bytes], ...]  # the settings files that are in force elsewhere


@functools.lru_cache(maxsize=_REMEMBERED)
def _locate(given: _Given) -> tuple[str | None, str, str]:
    """Return the settings file that the flags name, the host, and the home folder."""
    flags, home = read_flags(given.arguments), home_folder(dict(given.env))
    named = flags.get("--config")
    host = load_manifest(flags.get("--host", DEFAULT_HOST)).name
    return named and absolute(named, given.cwd), host, home


def _scoped_flags(
    scopes: tuple[Scope, ...], host: str, invocation: Invocation, home: str, path: str
) -> tuple[str, ...]:
    """Return the flags of this project's scoped installs.

    Only the host may name the project: by its variable, or else by where it starts us. And a
    person's choice lies only over their own settings, never over an administrator's.
    """
    if not scopes or not invocation.follows_scopes:
        return ()
    variable = payload_format_of(host).project_variable
    project = invocation.env.get(variable, "") if variable else invocation.cwd
    flags = flags_for(scopes, host, project, home) if project.startswith("/") else ()
    return () if flags and os.path.exists(path) and not _is_ones_own(path) else flags


def _other_settings(
    scopes: tuple[Scope, ...], entry_path: str, path: str, env: Mapping[str, str]
) -> tuple[tuple[str, bytes], ...]:
    """Return the path and content of each settings file that other projects are judged by."""
    paths = [flag_value(list(scope.flags), "--config") for scope in scopes]
    paths += [entry_path, default_path(env)]
    found = []
    for other in dict.fromkeys(paths):
        if other and other != path:
            with contextlib.suppress(OSError, Denial):  # that denies the calls there, not here
                found.append((other, read_file(other)))
    return tuple(found)


def _is_ones_own(path: str) -> bool:
    return os.lstat(path).st_uid == os.geteuid()


@functools.lru_cache(maxsize=_REMEMBERED)
def _settings(given: _Given, found: _Found) -> Settings:
    env, flags, scoped = dict(given.env), read_flags(given.arguments), read_flags(found.scoped)
    path = found.path
    manifest = load_manifest(flags.get("--host", DEFAULT_HOST))
    if framework := (scoped | flags).get("--framework"):
        manifest = manifest._replace(framework=check_framework(framework))
    stored = {} if found.data is None else values_of_file(found.data, path)
    values = stored | values_of_flags(scoped | flags, given.cwd)
    values |= dict(given.overrides)

    wants_sign = any(key.startswith("sign.") for key in values) or any(
        map(env.get, _SIGN_VARIABLES)
    )
    authority = values.get("authority") or flags.get("--default-authority")
    authority = authority or manifest.default_authority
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

    state_dir = values.get("state_dir") or default_state_dir(env)
    home = home_folder(env)
    guard = guard_policy(values, path, state_dir, home, env)
    return Settings(
        path=path,
        entry_path=found.entry_path,
        scoped=scoped,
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
        guard=guard and _guarding_the_rest(guard, stored, found, env),
        backups=BackupSettings(**table_of("backups", values)),
        results=table_of("results", values),
    )


def _guarding_the_rest(
    guard: GuardPolicy, stored: dict[str, Any], found: _Found, env: Mapping[str, str]
) -> GuardPolicy:
    """Add the files that are in force elsewhere, so that no project's agent changes another's."""
    private = [*config_folders(env), *state_folders(env), found.entry_path]
    installed = _files_named(stored)
    for scope in found.scopes:
        flags = read_flags(scope.flags)
        private += filter(None, [flags.get("--config")])
        installed += _files_named(values_of_flags(flags, "/"))
    for path, data in found.others:
        with contextlib.suppress(Denial):
            installed += _files_named(values_of_file(data, path))

    def new(paths: list[str], known: list[str]) -> list[str]:
        return [x for x in dict.fromkeys(paths) if not any(is_within(x, each) for each in known)]

    private = guard.private + new(private, guard.private)
    installed = guard.installed + new(installed, private + guard.installed)
    return guard._replace(private=private, installed=installed)


def _files_named(values: dict[str, Any]) -> list[str]:
    files = [values[key] for key in ("local.warrant", "sign.ca_file") if key in values]
    if folder := values.get("state_dir"):
        files += [f"{folder}/{name}" for name in STATE_FILES]
    return files


def _read(path: str, *, must_exist: bool) -> bytes | None:
    try:
        return read_file(path)
    except (FileNotFoundError, NotADirectoryError):
        if not must_exist and not os.path.lexists(path):
            return None
        raise Denial(Code.CONFIG_MISSING, f"The settings file {path} is missing.") from None
    except OSError as error:
        raise invalid(path, f"it cannot be read ({error.strerror})") from None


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
