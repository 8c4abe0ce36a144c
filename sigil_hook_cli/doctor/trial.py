"""Running the exact command that a host would, on a harmless call and on the canary."""

import json
import os
import subprocess
import time
from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code, received_code
from sigil_hook_cli.doctor.callers import Caller, by_process, by_tool_call
from sigil_hook_cli.hosts.answers import answers_of
from sigil_hook_cli.hosts.payload import shell_payload
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.registration.installer import Registered
from sigil_hook_cli.settings.load import Settings
from sigil_hook_cli.stages import CANARY
from sigil_hook_cli.workers import residency

SESSION = "sigil-hook-doctor"
_HARMLESS = "true"
_START_SECONDS = 3


def try_out(registered: Registered, settings: Settings, host: str) -> Iterator[Finding]:
    reinstall = f"Run `sigil-hook install {host}` again."
    is_attached = registered.is_attached
    connect = by_tool_call if is_attached else by_process
    env = {**os.environ, **registered.env}
    before = _residents(settings, env)
    try:
        with connect(registered.command, registered.env) as call:
            reason = _reason(call, settings, CANARY)
            if reason is None:
                yield Finding.failure("The registered command did not deny the canary.", reinstall)
            elif not reason.startswith(Code.CANARY):
                yield Finding.failure("The registered command denies every call.", reason)
            else:
                yield Finding.ok("The registered command denied the canary.")
                yield (
                    Finding.ok("The worker is attached.") if is_attached else _worker(settings, env)
                )
                yield _harmless_call(call, settings)
    except (OSError, subprocess.SubprocessError, ValueError) as error:
        problem = getattr(error, "strerror", None) or type(error).__name__
        yield Finding.failure(f"The registered command gave no answer ({problem}).", reinstall)
    finally:
        # One that we started has our surroundings, such as a sandbox, and not the host's.
        for resident in _residents(settings, env) - before:
            residency.stop(resident)


def _harmless_call(call: Caller, settings: Settings) -> Finding:
    _reason(call, settings, _HARMLESS)  # the first one also opens the connection to Sign
    start = time.perf_counter()
    reason = _reason(call, settings, _HARMLESS)
    took = f"{(time.perf_counter() - start) * 1000:.1f} ms"
    if reason is None:
        return Finding.ok(f"It allowed `{_HARMLESS}`, in {took}.")
    if not received_code(reason.partition(":")[0]).is_fault:
        problem = f"The policy stops even `{_HARMLESS}`, in {took}."
        return Finding.warning(problem, "If that is not meant, see `sigil-hook log`.")
    return Finding.failure(f"It denied the harmless `{_HARMLESS}`.", reason)


def _reason(call: Caller, settings: Settings, command: str) -> str | None:
    output = call(shell_payload(settings.manifest, command, os.getcwd(), SESSION))
    return answers_of(settings.manifest.name).reason_in(json.loads(output)) if output else None


def _worker(settings: Settings, env: dict[str, str]) -> Finding:
    if not settings.resident:
        return Finding.ok("The worker is one-shot, as the settings ask.")
    give_up = time.monotonic() + _START_SECONDS
    while time.monotonic() < give_up:
        if any(os.path.exists(resident.socket) for resident in _residents(settings, env)):
            return Finding.ok("The worker is resident.")
        time.sleep(0.02)
    problem = "The worker is one-shot, which is slower: no resident started."
    return Finding.warning(problem, "It needs an install that you own, and a writable home.")


def _residents(settings: Settings, env: dict[str, str]) -> set[residency.Running]:
    return {found for found in residency.running(env) if found.settings == settings.entry_path}
