"""The client for Sign. httpcore and cryptography load on the first call, while it waits anyway."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from sigil_hook_cli import __version__
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.sign.answer import Answer
from sigil_hook_cli.sign.endpoint import Endpoint, check_credentials, check_origin, pinned_keys
from sigil_hook_cli.sign.exchange import tls_context
from sigil_hook_cli.sign.keyring import KEY_SET_PATH, Keyring
from sigil_hook_cli.sign.request import encode_request
from sigil_hook_cli.sign.response import without_key

if TYPE_CHECKING:
    from sigil_hook_cli.sign.transport import Connections

__all__ = ["Answer", "Endpoint", "SignClient"]

AUTHORIZE_PATH = "/v1/authorize"
_HEADERS = {"User-Agent": f"sigil-hook/{__version__}"}


class SignClient:
    """Thread-safe. Keeps its connections and Sign's keys from call to call, but never a verdict."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._lock = threading.Lock()
        self._state: tuple[Connections, Keyring] | None = None

    def authorize(
        self,
        request: JsonObject,
        *,
        api_key: str,
        policy_hash: str,
        timeout_ms: int,
        meanwhile: Callable[[], object] = lambda: None,
        trace: Callable[[str], None] | None = None,
    ) -> Answer:
        """Ask once. Every refusal, a bad setting included, is returned and not raised."""

        def note(line: str) -> None:
            if trace is not None:
                trace(without_key(line, api_key))

        try:
            check_credentials(api_key, policy_hash)
            body = encode_request(request)
            connections, keyring = self._open()
        except Denial as denial:
            return Answer(denial, None, None, "not_attempted")
        from sigil_hook_cli.sign.transport import Exchange

        origin, issuer = self.endpoint.origin, self.endpoint.issuer
        note(f"request: POST {origin}{AUTHORIZE_PATH} {body.decode()}")
        deadline = time.monotonic() + timeout_ms / 1000
        headers = {"Authorization": f"Bearer {api_key}", "Content-Type": "application/json"}
        exchange = Exchange(connections, AUTHORIZE_PATH, deadline, _HEADERS | headers, body)
        key_sets = keyring.candidates(
            lambda: Exchange(connections, KEY_SET_PATH, deadline, _HEADERS)
        )
        # These bring in cryptography, now that the requests are on their way.
        from sigil_hook_cli.sign.conclusion import conclude
        from sigil_hook_cli.sign.verify import Expected

        meanwhile()
        reply = exchange.wait()
        note(f"answer: HTTP {reply.status}" if reply.status else f"answer: none ({reply.problem})")
        commit, nonce = request["txCommit"], request["request_nonce"]
        expected = Expected(origin, issuer, policy_hash, commit, nonce)
        return conclude(reply, expected, key_sets, api_key, note)

    def check_keys(self, timeout_ms: int) -> list[str]:
        """Return the ids of the keys trusted now: the pinned one, or Sign's, fetched afresh."""
        connections, keyring = self._open()
        from sigil_hook_cli.sign.transport import Exchange

        deadline = time.monotonic() + timeout_ms / 1000
        return list(
            keyring.pinned
            or keyring.receive(Exchange(connections, KEY_SET_PATH, deadline, _HEADERS))
        )

    def close(self) -> None:
        """Close the idle connections. Calls in flight finish, and then close their own."""
        with self._lock:
            if self._state is not None:
                self._state[0].close()
            self._state = None

    def _open(self) -> tuple["Connections", Keyring]:
        with self._lock:
            if self._state is None:
                check_origin(self.endpoint.origin)
                keyring = Keyring(pinned_keys(self.endpoint.pinned_jwk))
                self._state = _connections(self.endpoint), keyring
            return self._state


def _connections(endpoint: Endpoint) -> "Connections":
    # OpenSSL reads the CA bundle without the interpreter lock, so httpcore can load meanwhile.
    with ThreadPoolExecutor(1) as background:
        context = background.submit(tls_context, endpoint.ca_file)
        from sigil_hook_cli.sign.transport import Connections

        return Connections(endpoint.origin, context.result(), endpoint.proxy)
