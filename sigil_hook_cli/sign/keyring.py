"""Sign's public keys: the pinned one, or those that its origin publishes."""

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.sign import jwks

if TYPE_CHECKING:
    from sigil_hook_cli.sign.transport import Exchange

KEY_SET_PATH = "/.well-known/jwks.json"
CACHE_SECONDS = 300


class Keyring:
    """Needs no lock: the cache is one value, replaced whole, and calls share no fetch."""

    def __init__(self, pinned: jwks.Keys | None) -> None:
        self.pinned = pinned
        self._cache: tuple[float, jwks.Keys] = (0, {})

    def candidates(self, fetch: Callable[[], "Exchange"]) -> Iterator[jwks.Keys]:
        """Return the key sets to try in turn. If none is cached, the fetch starts now."""
        if self.pinned is not None:
            return iter([self.pinned])
        since, keys = self._cache
        if keys and 0 <= time.time() - since < CACHE_SECONDS:
            return self._in_turn(keys, None, fetch)
        # The empty set comes first, so an answer that no key could save does not wait for one.
        return self._in_turn({}, fetch(), fetch)

    def receive(self, exchange: "Exchange") -> jwks.Keys:
        reply = exchange.wait()
        if reply.status is None or reply.problem:
            code = Code.UNREACHABLE if reply.status is None else Code.VERIFICATION_FAILED
            raise Denial(code, f"Sign's keys could not be fetched: {reply.problem}.")
        if reply.status // 100 != 2:
            problem = f"Sign's keys could not be fetched: HTTP {reply.status}."
            raise Denial(Code.VERIFICATION_FAILED, problem)
        try:
            keys = jwks.parse_key_set(reply.body)
        except ValueError as error:
            raise Denial(Code.VERIFICATION_FAILED, f"Sign's key set is invalid: {error}.") from None
        self._cache = (time.time(), keys)
        return keys

    def _in_turn(
        self, known: jwks.Keys, started: "Exchange | None", fetch: Callable[[], "Exchange"]
    ) -> Iterator[jwks.Keys]:
        yield known
        if started is not None:
            yield self.receive(started)
        yield self.receive(fetch())  # Sign may have rotated its key since
