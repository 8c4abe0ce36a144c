"""The process that makes one background save. background.py says when."""

import fcntl
import json
import os
import signal
import sys
import time

from sigil_hook_cli.backups.model import Cause, Label
from sigil_hook_cli.backups.plan import plan_for
from sigil_hook_cli.backups.store import close_all, store_in
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.facts.work import FILES
from sigil_hook_cli.guard.model.effects import Effect, GitLoss, Kind
from sigil_hook_cli.settings.load import BackupSettings
from sigil_hook_cli.workers.background import MAX_PAUSE_SECONDS, PAUSE_SECONDS

_MAX_SECONDS = 30
_REST_FOR_EACH_SECOND = 100  # so that saving takes at most a hundredth of one processor


def main() -> None:
    stamp, state_dir, settings, home, project, folder, session = json.loads(sys.argv[1])
    os.nice(10)
    signal.alarm(2 * _MAX_SECONDS)  # ends it if a disk hangs
    began, deadline = time.time(), time.monotonic() + _MAX_SECONDS
    with open(stamp, "rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # or another save is still at work
        try:
            at_risk = Effect(Kind.RISK, folder, loss=GitLoss(FILES))
            plan = plan_for([at_risk], Resolver(folder, home, project), deadline, state_dir)
            label = Label(Cause.BACKGROUND, began, project, session)
            store_in(state_dir).save(label, plan, BackupSettings(*settings), deadline)
        finally:
            close_all()
            _back_off(stamp, began)


def _back_off(stamp: str, began: float) -> None:
    """Put off the next save by as much as this one's work calls for, beyond the usual minute."""
    worked = sum(os.times()[:4])  # git's time too
    delay = min(worked * _REST_FOR_EACH_SECOND - PAUSE_SECONDS, MAX_PAUSE_SECONDS)
    if delay > 0:
        os.utime(stamp, (began, began + delay))
