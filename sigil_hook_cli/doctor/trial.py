"""Running the exact command that a host would, on a harmless call and on the canary."""

import os
import subprocess
import time
from collections.abc import Iterator

from sigil_hook_cli.doctor.finding import Finding
from sigil_hook_cli.gate import CANARY, CANARY_CODE
from sigil_hook_cli.hosts.output import reason_in
from sigil_hook_cli.hosts.payload import shell_payload
from sigil_hook_cli.hosts.registration.host import TIMEOUT_SECONDS, Registered
from sigil_hook_cli.settings.load import Settings
from sigil_hook_cli.verdicts import Denial
from sigil_hook_cli.workers import residency

SESSION = "sigil-hook-doctor"
_HARMLESS = "true"
_START_SECONDS = 3


def try_out(registered: Registered, settings: Settings, host: str) -> Iterator[Finding]:
    reinstall = f"Run `sigil-hook install {host}` again."
    before = _residents(settings)
    try:
        reason, _ = _run(registered, settings, CANARY)
        if reason is None:
            yield Finding.failure("The registered command did not deny the canary.", reinstall)
        elif not reason.startswith(CANARY_CODE):
            yield Finding.failure("The registered command denies every call.", reason)
        else:
            yield Finding.ok("The registered command denied the canary.")
            yield _wait_for_resident(settings)
            yield _harmless_call(registered, settings)
    except (OSError, subprocess.SubprocessError, ValueError) as error:
        problem = getattr(error, "strerror", None) or type(error).__name__
        yield Finding.failure(f"The registered command gave no answer ({problem}).", reinstall)
    finally:
        # One that we started has our surroundings, such as a sandbox, and not the host's.
        for resident in _residents(settings) - before:
            residency.stop(resident)


def _harmless_call(registered: Registered, settings: Settings) -> Finding:
    _run(registered, settings, _HARMLESS)  # the first one also opens the connection to Sign
    reason, milliseconds = _run(registered, settings, _HARMLESS)
    if reason is None:
        return Finding.ok(f"It allowed `{_HARMLESS}`, in {milliseconds:.0f} ms.")
    if not Denial(reason.partition(":")[0], reason).is_fault():
        problem = f"The policy stops even `{_HARMLESS}`, in {milliseconds:.0f} ms."
        return Finding.warning(problem, "If that is not meant, see `sigil-hook log`.")
    return Finding.failure(f"It denied the harmless `{_HARMLESS}`.", reason)


def _run(registered: Registered, settings: Settings, command: str) -> tuple[str | None, float]:
    payload = shell_payload(settings.manifest, command, os.getcwd(), SESSION)
    start = time.perf_counter()
    result = subprocess.run(
        registered.command,
        input=payload,
        capture_output=True,
        env={**os.environ, **registered.env},
        timeout=TIMEOUT_SECONDS,
    )
    milliseconds = (time.perf_counter() - start) * 1000
    if not result.stdout:
        result.check_returncode()
        return None, milliseconds
    return reason_in(settings.manifest.name, result.stdout), milliseconds


def _wait_for_resident(settings: Settings) -> Finding:
    if not settings.resident:
        return Finding.ok("The worker is one-shot, as the settings ask.")
    give_up = time.monotonic() + _START_SECONDS
    while time.monotonic() < give_up:
        if any(os.path.exists(resident.socket) for resident in _residents(settings)):
            return Finding.ok("The worker is resident.")
        time.sleep(0.02)
    problem = "The worker is one-shot, which is slower: no resident started."
    return Finding.warning(problem, "It needs an install that you own, and a writable home.")


def _residents(settings: Settings) -> set[residency.Running]:
    return {
        found for found in residency.running(dict(os.environ)) if found.settings == settings.path
    }
