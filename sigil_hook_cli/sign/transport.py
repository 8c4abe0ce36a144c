"""HTTPS to one origin: kept connections, one attempt, one deadline.

httpx's transport is used without its client, so there are no redirects, cookies, decompression
or settings from the environment.
"""

import contextlib
import functools
import socket
import ssl
import sys
import threading
import time
from typing import Any

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.sign.exchange import PROGRESS, Progress, Reply

# httpx loads its optional command line, with click and pygments, unless that import fails.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
import httpcore  # noqa: E402, F401  # else httpx loads it on the clock of the first exchange
import httpx  # noqa: E402

MAX_RESPONSE_BYTES = 65_536
MAX_IDLE_CONNECTIONS = 32
# Under the four minutes after which some gateways forget a connection without closing it.
KEEP_ALIVE_SECONDS = 210
_MAX_PORT = 65_535
_TIMED_OUT = "the time limit passed"


class Connections:
    """Lends each exchange a connection of its own, so that none waits for or disturbs another."""

    def __init__(self, origin: str, context: ssl.SSLContext, proxy: str | None) -> None:
        self.origin = origin
        self._context = context
        self._proxy = None if proxy is None else _parse_proxy(proxy)
        self._lock = threading.Lock()
        self._idle: list[tuple[float, httpx.HTTPTransport]] = []
        self._closed = False

    def take(self) -> httpx.HTTPTransport:
        """Take a transport from the pool. It reconnects if the server has closed its connection."""
        with self._lock:
            while self._idle:
                since, transport = self._idle.pop()
                # The wall clock, since the monotonic one stops while a laptop sleeps.
                if 0 <= time.time() - since < KEEP_ALIVE_SECONDS:
                    return transport
                transport.close()
        limits = httpx.Limits(max_connections=1, keepalive_expiry=None)
        return httpx.HTTPTransport(self._context, trust_env=False, limits=limits, proxy=self._proxy)

    def give_back(self, transport: httpx.HTTPTransport) -> None:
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
        except httpx.ProxyError as error:
            # A refusal is not an outage. The proxy's words after its status are dropped.
            problem = f"the proxy refused the connection (HTTP {str(error)[:3]})"
            self._reply = Reply("answered", None, b"", problem, refused_by_proxy=True)
        except Exception as error:
            problem = self._explain(error)
            self._reply = self._progress.failure(problem)

    def _send(self, path: str, headers: dict[str, str], body: bytes | None) -> Reply:
        timeout = httpx.Timeout(self._progress.seconds_left())
        request = httpx.Request(
            "GET" if body is None else "POST",
            _url(self._connections.origin + path),
            headers={"Accept": "application/json", "Accept-Encoding": "identity", **headers},
            content=body,
            extensions={"timeout": timeout.as_dict(), "trace": self._note_socket},
        )
        transport = self._connections.take()
        try:
            with contextlib.closing(transport.handle_request(request)) as response:
                reply = self._read(response)
        except BaseException:
            transport.close()
            raise
        self._connections.give_back(transport)
        return reply

    def _read(self, response: httpx.Response) -> Reply:
        self._progress.status = response.status_code
        if response.headers.get("Content-Encoding", "identity").lower() != "identity":
            return self._progress.failure("the body is compressed")
        body = bytearray()
        for chunk in response.iter_raw():
            body += chunk
            if len(body) > MAX_RESPONSE_BYTES:
                return self._progress.failure(f"the body is over {MAX_RESPONSE_BYTES:,} bytes")
        return Reply("answered", response.status_code, bytes(body), None)

    def _note_socket(self, event: str, info: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            self._plain_socket = info["return_value"].get_extra_info("socket")

    def _explain(self, error: Exception) -> str:
        """Describe a failure in the system's words only: httpx's may quote a header or the peer."""
        if isinstance(error, httpx.TimeoutException | TimeoutError):
            return _TIMED_OUT
        if isinstance(error, httpx.ConnectError):
            return f"no connection could be made ({error})"
        if isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError):
            if self._progress.reach == "answered":
                return "it was cut off or is not HTTP"
            return "the connection was closed before any answer"
        if self._progress.reach == "no_response":
            self._progress.reach = "not_attempted"  # a fault on this side is not an outage
        return f"the request could not be made ({type(error).__name__})"


_url = functools.lru_cache(maxsize=16)(httpx.URL)  # parsing one is a tenth of an exchange


def _parse_proxy(text: str) -> httpx.Proxy:
    with contextlib.suppress(ValueError, httpx.InvalidURL):
        proxy = httpx.Proxy(text)
        url = proxy.url
        bare = url.raw_path == b"/" and not url.fragment and b"%" not in url.raw_host
        if url.scheme == "http" and url.host and bare and 0 <= (url.port or 0) <= _MAX_PORT:
            return proxy
    raise Denial(
        Code.CONFIG_INVALID, "The proxy must have the form http://[user:password@]host[:port]."
    )
