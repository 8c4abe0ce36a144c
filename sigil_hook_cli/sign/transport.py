"""HTTPS to one origin: kept connections, one attempt, one deadline.

httpcore has no redirects, cookies, decompression or settings from the environment. httpx, which
is built on it, would also load its command line's libraries into the process of whoever calls us.
"""

import contextlib
import socket
import ssl
import threading
import time
from typing import Any
from urllib.parse import unquote, urlsplit

import httpcore

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.sign.exchange import PROGRESS, Progress, Reply

MAX_RESPONSE_BYTES = 65_536
MAX_IDLE_CONNECTIONS = 32
# Under the four minutes after which some gateways forget a connection without closing it.
KEEP_ALIVE_SECONDS = 210
_ACCEPT = {"Accept": "application/json", "Accept-Encoding": "identity"}
_TIMED_OUT = "the time limit passed"


class Connections:
    """Lends each exchange a connection of its own, so that none waits for or disturbs another."""

    def __init__(self, origin: str, context: ssl.SSLContext, proxy: str | None) -> None:
        self.origin = origin
        self._context = context
        self._proxy = None if proxy is None else _parse_proxy(proxy)
        self._lock = threading.Lock()
        self._idle: list[tuple[float, httpcore.ConnectionPool]] = []
        self._closed = False

    def take(self) -> httpcore.ConnectionPool:
        """Take a transport from the pool. It reconnects if the server has closed its connection."""
        with self._lock:
            while self._idle:
                since, transport = self._idle.pop()
                # The wall clock, since the monotonic one stops while a laptop sleeps.
                if 0 <= time.time() - since < KEEP_ALIVE_SECONDS:
                    return transport
                transport.close()
        return httpcore.ConnectionPool(self._context, proxy=self._proxy, max_connections=1)

    def give_back(self, transport: httpcore.ConnectionPool) -> None:
        with self._lock:
            if self._closed or len(self._idle) >= MAX_IDLE_CONNECTIONS:
                transport.close()
            else:
                self._idle.append((time.time(), transport))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop()[1].close()


class Exchange:
    """A request in flight. It runs in a thread because a DNS look-up cannot be interrupted."""

    def __init__(
        self,
        connections: Connections,
        path: str,
        deadline: float,
        headers: dict[str, str],
        body: bytes | None = None,
    ) -> None:
        self._connections = connections
        self._progress = Progress(deadline)
        self._reply: Reply | None = None
        self._plain_socket: socket.socket | None = None
        self._thread = threading.Thread(
            target=self._run, args=(path, headers, body), name="sign-exchange", daemon=True
        )
        self._thread.start()

    def wait(self) -> Reply:
        """Return by the deadline, with as much as is known."""
        self._thread.join(self._progress.deadline - time.monotonic())
        if self._reply is None and self._plain_socket is not None:
            # Frees a thread that a proxy keeps waiting. Once TLS starts, this socket is detached.
            with contextlib.suppress(OSError):
                self._plain_socket.shutdown(socket.SHUT_RDWR)
        return self._reply or self._progress.failure(_TIMED_OUT)

    def _run(self, path: str, headers: dict[str, str], body: bytes | None) -> None:
        PROGRESS.set(self._progress)
        try:
            self._reply = self._send(path, headers, body)
        except httpcore.ProxyError as error:
            # A refusal is not an outage. The proxy's words after its status are dropped.
            problem = f"the proxy refused the connection (HTTP {str(error)[:3]})"
            self._reply = Reply("answered", None, b"", problem, refused_by_proxy=True)
        except Exception as error:
            problem = self._explain(error)
            self._reply = self._progress.failure(problem)

    def _send(self, path: str, headers: dict[str, str], body: bytes | None) -> Reply:
        origin = self._connections.origin
        timeout = dict.fromkeys(("connect", "read", "write", "pool"), self._progress.seconds_left())
        # httpcore's own Host header would lack the brackets of an IPv6 address.
        headers = {"Host": origin.removeprefix("https://"), **_ACCEPT, **headers}
        transport = self._connections.take()
        try:
            with transport.stream(
                "GET" if body is None else "POST",
                origin + path,
                headers=list(headers.items()),
                content=body,
                extensions={"timeout": timeout, "trace": self._note_socket},
            ) as response:
                reply = self._read(response)
        except BaseException:
            transport.close()
            raise
        self._connections.give_back(transport)
        return reply

    def _read(self, response: httpcore.Response) -> Reply:
        self._progress.status = response.status
        codings = (value for name, value in response.headers if name.lower() == b"content-encoding")
        if any(coding.lower() != b"identity" for coding in codings):
            return self._progress.failure("the body is compressed")
        body = bytearray()
        for chunk in response.iter_stream():
            body += chunk
            if len(body) > MAX_RESPONSE_BYTES:
                return self._progress.failure(f"the body is over {MAX_RESPONSE_BYTES:,} bytes")
        return Reply("answered", response.status, bytes(body), None)

    def _note_socket(self, event: str, info: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            self._plain_socket = info["return_value"].get_extra_info("socket")

    def _explain(self, error: Exception) -> str:
        """Describe a failure in the system's words: httpcore's may quote a header or the peer."""
        if isinstance(error, httpcore.TimeoutException | TimeoutError):
            return _TIMED_OUT
        if isinstance(error, httpcore.ConnectError):
            return f"no connection could be made ({error})"
        if isinstance(error, httpcore.NetworkError | httpcore.RemoteProtocolError):
            if self._progress.reach == "answered":
                return "it was cut off or is not HTTP"
            return "the connection was closed before any answer"
        if self._progress.reach == "no_response":
            self._progress.reach = "not_attempted"  # a fault on this side is not an outage
        return f"the request could not be made ({type(error).__name__})"


def _parse_proxy(text: str) -> httpcore.Proxy:
    with contextlib.suppress(ValueError):  # such as for a port that is out of range
        url = urlsplit(text)
        host = (url.hostname or "").encode("idna")
        is_bare = url.path in ("", "/") and not (url.query or url.fragment)
        is_plain = text.isprintable() and b"%" not in host and b" " not in host
        if url.scheme == "http" and host and is_bare and is_plain:
            user, password = (unquote(part or "").encode() for part in (url.username, url.password))
            address = httpcore.URL(scheme=b"http", host=host, port=url.port, target=b"/")
            return httpcore.Proxy(address, auth=(user, password) if user or password else None)
    raise Denial(
        Code.CONFIG_INVALID, "The proxy must have the form http://[user:password@]host[:port]."
    )
