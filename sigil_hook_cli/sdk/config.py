"""A program's choices. What it leaves out comes from the settings file, as for the hook."""

import os
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from sigil_hook_cli.core.flags import FLAGS, Invocation
from sigil_hook_cli.sdk.result import Result

Path = str | os.PathLike[str]
Callback = Callable[[Mapping[str, Any], Result], object]  # given what was asked, and the result

_PROCESS_TASK = str(uuid.uuid4())


@dataclass(frozen=True, kw_only=True)
class Config:
    config: Path | None = None  # the settings file
    authority: Literal["local", "sign"] | None = None
    warrant: Path | None = None
    api_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    policy_hash: str | None = None
    ca_file: Path | None = None
    timeout_ms: int | None = None
    state_dir: Path | None = None
    framework: str | None = None
    agent_id: str | None = None
    task_id: str | None = None
    cwd: Path | None = None  # where the tools run, if not here
    fail_mode: Literal["closed", "open"] = "closed"
    verification: Literal["enforce", "warn"] = "enforce"
    on_denied: Callback | None = None
    on_pending: Callback | None = None
    on_error: Callback | None = None

    def __post_init__(self) -> None:
        if self.fail_mode not in ("closed", "open"):
            raise ValueError('fail_mode must be "closed" or "open".')
        if self.verification not in ("enforce", "warn"):
            raise ValueError('verification must be "enforce" or "warn".')

    def task(self, given: str | None = None) -> str:
        return given or self.task_id or os.environ.get("SIGIL_TASK_ID") or _PROCESS_TASK

    def invocation(self, host: str, framework: str | None = None) -> Invocation:
        """`framework` is an adapter's own id, which a configured one beats."""
        values = vars(self) | {"host": host, "framework": self.framework or framework}
        values["authority"] = self.authority or self._implied_authority()
        given = {flag: values.get(flag[2:].replace("-", "_")) for flag in FLAGS}
        flags = [f"{flag}={value}" for flag, value in given.items() if value is not None]
        wanted = {"fail_open": self.fail_mode == "open", "unverified": self.verification == "warn"}
        return Invocation.here(flags)._replace(
            overrides={} if self.api_key is None else {"sign.api_key": self.api_key},
            waivers=tuple(basis for basis, is_wanted in wanted.items() if is_wanted),
        )

    def _implied_authority(self) -> str | None:
        """Or a settings file that names the other one would have these ignored in silence."""
        if (self.api_key, self.api_url, self.policy_hash) != (None, None, None):
            return "sign"
        return "local" if self.warrant else None
