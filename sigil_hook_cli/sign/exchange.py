"""One HTTP exchange as the TLS layer sees it.

httpcore times each read, not the whole, and says nothing until the headers are complete. So the
socket itself keeps the deadline and notes the first byte of an answer.
"""

import os
import ssl
import time
from contextvars import ContextVar
from typing import Any, NamedTuple

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.sign.answer import Reach

# The peer went away, as opposed to saying something that TLS rejects.
_HANG_UPS = (ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError)


class Reply(NamedTuple):
    reach: Reach
    status: int | None  # None unless the headers came in full
    body: bytes
    problem: str | None  # why the reply is incomplete; never holds text from the peer
    refused_by_proxy: bool = False


class Progress:
    """How far an exchange has come. Its own thread writes it; the caller reads it."""

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline
        self.reach: Reach = "no_response"
        self.status: int | None = None
        self.tls_problem: str | None = None

    def seconds_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        return left

    def failure(self, problem: str) -> Reply:
        return Reply(self.reach, self.status, b"", self.tls_problem or problem)


PROGRESS: ContextVar[Progress] = ContextVar("progress")


class _WatchedSocket(ssl.SSLSocket):
    def do_handshake(self, block: bool = False) -> None:
        progress = self._keep_deadline()
        try:
            super().do_handshake(block)
        except ssl.SSLError as error:
            if not isinstance(error, _HANG_UPS):
                progress.reach = "untrusted_certificate"
                progress.tls_problem = (
                    f"its TLS certificate is not trusted ({error.verify_message})"
                    if isinstance(error, ssl.SSLCertVerificationError)
                    else f"the TLS handshake failed ({error.reason})"
                )
            raise

    def send(self, data: Any, flags: int = 0) -> int:
        self._keep_deadline()  # a request that was given up on must not reach Sign late
        return super().send(data, flags)

    def recv(self, buflen: int = 1024, flags: int = 0) -> bytes:
        progress = self._keep_deadline()
        try:
            data = super().recv(buflen, flags)
        except ssl.SSLError as error:
            if not isinstance(error, _HANG_UPS):
                progress.reach = "answered"
            raise
        if data:
            progress.reach = "answered"
        return data

    def _keep_deadline(self) -> Progress:
        progress = PROGRESS.get()
        self.settimeout(progress.seconds_left())
        return progress


def tls_context(ca_file: str | None) -> ssl.SSLContext:
    """Trust `ca_file` alone, or else the public authorities."""
    if ca_file is None:
        import certifi

        ca_file = certifi.where()
    if not os.path.isfile(ca_file):
        raise Denial(Code.CONFIG_INVALID, f"The CA file {ca_file!r} is missing or is not a file.")
    # Not create_default_context, which lets SSLKEYLOGFILE in the environment log the TLS secrets.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # the file may hold an intermediate CA
    context.sslsocket_class = _WatchedSocket
    try:
        context.load_verify_locations(cafile=ca_file)
    except OSError as error:
        cause = "it is not PEM certificates" if isinstance(error, ssl.SSLError) else error.strerror
        raise Denial(
            Code.CONFIG_INVALID, f"The CA file {ca_file!r} cannot be used: {cause}."
        ) from None
    return context
