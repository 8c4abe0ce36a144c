"""Calls that take several rounds: the server asks for input, and the client repeats the call."""

import json
import threading
from typing import Any

from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.results.frame import sha256
from sigil_hook_cli.results.proxy.authorize import Authorized

_MAX_UNFINISHED = 1024  # a client need not ever answer


class Rounds:
    """Lets each question be answered once under its call's authorization. Thread-safe."""

    def __init__(self) -> None:
        self._unfinished: list[tuple[str, Authorized]] = []
        self._lock = threading.Lock()

    def expect(self, params: JsonObject, result: JsonObject, call: Authorized) -> None:
        """Note that the server answered the request with these `params` by asking for input."""
        with self._lock:
            self._unfinished.append((_identity(params, result.get("requestState")), call))
            del self._unfinished[:-_MAX_UNFINISHED]

    def continued(self, params: Any) -> Authorized | None:
        """Return the call that a request continues: same tool, same arguments, state echoed."""
        if not isinstance(params, dict) or not params.keys() & {"inputResponses", "requestState"}:
            return None
        wanted = _identity(params, params.get("requestState"))
        with self._lock:
            identities = [identity for identity, _ in self._unfinished]
            if wanted not in identities:
                return None
            _, call = self._unfinished.pop(identities.index(wanted))
        try:
            call.policy()
        except Denial:  # Sign's response policy can expire while a person thinks: ask for another
            return None
        return call


def _identity(params: JsonObject, state: object) -> str:
    text = json.dumps([params.get("name"), params.get("arguments") or {}, state], sort_keys=True)
    return sha256(text.encode())
