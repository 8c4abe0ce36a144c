"""Decides on a result, from plain or async code. The scanner gets one attempt, by a deadline."""

import contextlib
import inspect
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.results.bindings import Bindings, Execution
from sigil_hook_cli.results.frame import Projection
from sigil_hook_cli.results.inspection import Inspection
from sigil_hook_cli.results.operator_scanner import NotAuthenticated, Scanner, ScannerError
from sigil_hook_cli.results.policy_format import SCANNER_DEADLINE_MS, PolicyError
from sigil_hook_cli.results.response_policy import ResponsePolicy, Trusted, verify_response_policy


def check_result(
    policy: ResponsePolicy | None,
    projection: Projection,
    bindings: Bindings,
    trusted: Execution,
    *,
    scanner: Scanner | None = None,
    now: float | None = None,
    past_escapes: bool = False,
) -> JsonObject:
    """Decide on a result, in the policy's format. On REDACT, disclose only a redacted copy."""
    inspection = Inspection(policy, projection, bindings, time.time() if now is None else now)
    inspection.apply_rules(trusted, past_escapes=past_escapes)
    if inspection.needs_scanner():
        with _noting_failure(inspection):
            scanner = _usable(scanner)
            reply = _in_background(scanner, inspection.scanner_request(scanner.deadline_ms))
            inspection.take_reply(reply.result(scanner.deadline_ms / 1000))
    return inspection.decision()


async def check_result_async(
    policy: ResponsePolicy | None,
    projection: Projection,
    bindings: Bindings,
    trusted: Execution,
    *,
    scanner: Scanner | None = None,
    now: float | None = None,
    past_escapes: bool = False,
) -> JsonObject:
    import asyncio

    inspection = Inspection(policy, projection, bindings, time.time() if now is None else now)
    await asyncio.to_thread(inspection.apply_rules, trusted, past_escapes=past_escapes)
    if inspection.needs_scanner():
        with _noting_failure(inspection):
            scanner = _usable(scanner)
            request = inspection.scanner_request(scanner.deadline_ms)
            deadline = time.monotonic() + scanner.deadline_ms / 1000
            async with asyncio.timeout(scanner.deadline_ms / 1000):
                reply = await asyncio.wrap_future(_in_background(scanner, request))
                reply = await reply if inspect.isawaitable(reply) else reply
            if time.monotonic() > deadline:  # it kept the loop too busy to be cancelled
                raise TimeoutError
            inspection.take_reply(reply)
    return inspection.decision()


def verify_and_check_result(
    triple: tuple[str, str, str],
    trusted_policy: Trusted,
    projection: Projection,
    bindings: Bindings,
    trusted: Execution,
    *,
    scanner: Scanner | None = None,
    now: float | None = None,
    past_escapes: bool = False,
) -> JsonObject:
    """Verify a policy and decide by it. A bad one gives BLOCK `envelope_invalid`, in format 1."""
    now = time.time() if now is None else now
    try:
        policy = verify_response_policy(triple, trusted_policy, now)
    except PolicyError:
        policy = None
    return check_result(
        policy, projection, bindings, trusted, scanner=scanner, now=now, past_escapes=past_escapes
    )


@contextlib.contextmanager
def _noting_failure(inspection: Inspection) -> Iterator[None]:
    """Note the kind of a scanner's failure, and never its words, which may quote the result."""
    try:
        yield
    except ScannerError as error:
        inspection.take_failure(error.reason)
    except TimeoutError:
        inspection.take_failure("deadline")
    except NotAuthenticated:
        inspection.take_failure("authentication")
    except Exception:
        inspection.take_failure("transport")


def _usable(scanner: Scanner | None) -> Scanner:
    deadline_ms = scanner.deadline_ms if scanner else None
    if (
        scanner is None
        or type(deadline_ms) is not int
        or not 0 < deadline_ms <= SCANNER_DEADLINE_MS
    ):
        raise ScannerError("transport")
    return scanner


def _in_background(scanner: Scanner, request: JsonObject) -> Future[Any]:
    """Ask the scanner on a daemon thread, which unlike a pool's does not hold up the exit."""
    reply: Future[Any] = Future()
    reply.set_running_or_notify_cancel()

    def ask() -> None:
        try:
            reply.set_result(scanner.transport(request))
        except Exception as error:
            reply.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return reply
