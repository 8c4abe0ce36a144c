"""Starts a save of the project's uncommitted work, for what no reading of a call can foresee.

A save is due at a session's first call, and then once a minute while calls come. It runs in a
process of its own, so that no call waits for it. The time of a work tree's stamp file says when
its last save began, or a later time if that save was slow. The file lists the latest sessions.
"""

import contextlib
import hashlib
import json
import os
import time
from typing import TYPE_CHECKING

from sigil_hook_cli.core.locations import STAMP_FOLDER
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.settings.load import Settings

if TYPE_CHECKING:  # a saver imports this module, and needs no gate
    from sigil_hook_cli.gate import Decision

PAUSE_SECONDS, MAX_PAUSE_SECONDS = 60, 3600
_NEW_SESSION_PAUSE_SECONDS = 2  # a program may start sessions by the hundred
_SESSIONS_IN_A_STAMP = 16
_REMEMBERED = 1024

# By project, working folder and session: when to look at the stamp again, on the monotonic clock.
_next_look: dict[tuple[str, str, str], float] = {}


def save_if_due(decision: "Decision") -> None:
    settings, paths, session = decision.settings, decision.paths, decision.session or ""
    if not (settings and paths and settings.backups.enabled):
        return
    key = (paths.project, paths.cwd, session)
    if time.monotonic() < _next_look.get(key, 0):
        return
    if len(_next_look) > _REMEMBERED:
        _next_look.clear()
    pause: float = PAUSE_SECONDS
    with contextlib.suppress(OSError, ValueError):  # the call's own backup does not rest on this
        if folder := _work_tree(paths):
            pause = _start_or_wait(settings, paths.project, folder, session)
    _next_look[key] = time.monotonic() + pause


def _work_tree(paths: Resolver) -> str | None:
    """Return the folder to save: the linked worktree that the call is in, or else the project."""
    if not paths.roots:
        return None
    around = paths.repository_around(paths.real(paths.cwd))
    is_linked = around in paths.roots and around != paths.repository_around(paths.roots[0])
    return around if is_linked else paths.roots[0]


def _start_or_wait(settings: Settings, project: str, folder: str, session: str) -> float:
    """Start a save if one is due. Return the seconds until the next one is."""
    stamp = os.path.join(settings.state_dir, STAMP_FOLDER, _short(folder))
    os.makedirs(os.path.dirname(stamp), mode=0o700, exist_ok=True)
    with open(os.open(stamp, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
        sessions = file.read().split()
        pause = PAUSE_SECONDS if _short(session) in sessions else _NEW_SESSION_PAUSE_SECONDS
        wait = os.fstat(file.fileno()).st_mtime + pause - time.time()
        if sessions and 0 < wait <= pause + MAX_PAUSE_SECONDS:  # else the clock was set back
            return wait
        file.seek(0)
        file.write(" ".join([*dict.fromkeys([_short(session), *sessions])][:_SESSIONS_IN_A_STAMP]))
    job = [stamp, settings.state_dir, settings.backups, settings.home, project, folder, session]
    _start(json.dumps(job))
    return PAUSE_SECONDS


def _start(job: str) -> None:
    import subprocess  # slow to import, and most calls start nothing

    from sigil_hook_cli.core.isolated import isolated_python

    quiet = subprocess.DEVNULL
    subprocess.Popen(
        [*isolated_python("workers.saver"), job],
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
        cwd="/",
        env={},
        start_new_session=True,
    )


def _short(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
