"""The worker that is always there: a child of the launcher, for one call."""

import _signal  # type: ignore[import-not-found]
import _socket
import contextlib
import gc
import os
import sys
from typing import Any

from sigil_hook_cli import wire

_ORPHAN_SECONDS = 10


def serve(channel: _socket.socket, request: Any) -> None:
    for signal in (_signal.SIGALRM, _signal.SIGTERM, _signal.SIGINT, _signal.SIGHUP):
        _signal.signal(signal, _signal.SIG_DFL)
    _signal.alarm(_ORPHAN_SECONDS)  # ends a hung child whose launcher was killed
    # Stray output from any library would spoil the deny object.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    gc.disable()  # it would only walk the modules being imported, again and again
    wire.find_dependencies()

    from sigil_hook_cli.gate import gate
    from sigil_hook_cli.ledger.store import close_all
    from sigil_hook_cli.workers.reply import read_request, reply_for

    payload, invocation = read_request(request)
    decision = gate(payload, invocation)
    close_all()
    if backups := sys.modules.get("sigil_hook_cli.backups.store"):  # only if this call saved
        backups.close_all()
    if decision.session and decision.settings and decision.settings.resident:
        from sigil_hook_cli.workers import background, residency

        background.save_if_due(decision)  # now, as this process ends with its reply
        with contextlib.suppress(OSError):  # without a resident, calls are only slower
            residency.start(invocation, decision.settings.entry_path)
    wire.send(channel, reply_for(decision, invocation))
