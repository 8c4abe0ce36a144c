"""A worker saves the project's uncommitted work, for what no reading can foresee."""

import os
import time

import pytest

from sigil_hook_cli import jsonrpc
from sigil_hook_cli.backups.store import Store
from sigil_hook_cli.doctor.callers import tool_call
from sigil_hook_cli.workers import background
from tests.support import scene
from tests.support.user import wait_for


@pytest.fixture(autouse=True)
def repository(user):
    scene.build(user.home, {})


def names_saved(user):
    """The files of each background save, newest first."""
    store = Store(str(user.ledger.parent))
    return [
        {os.path.relpath(x.path, user.project) for x in store.items(backup.id) if x.kind == "file"}
        for backup in (store.backups() if store.exists() else ())
        if backup.label.cause == "background"
    ]


def test_a_sessions_first_call_saves_what_exists_nowhere_else(user):
    (user.project / "video.mov").write_bytes(bytes(11_000_000))
    assert user.hook(user.bash("ls", session_id="s")) is None
    [names] = wait_for(lambda: names_saved(user))
    assert names == {*scene.UNCOMMITTED, ".env", "data/dev.sqlite"}


def test_the_attached_worker_saves_too(user):
    with user.start("attach", bufsize=0) as server:
        server.stdin.write(jsonrpc.encode(tool_call(user.bash("ls", session_id="s"))))
        assert wait_for(lambda: names_saved(user))


def test_when_a_save_is_due(user, monkeypatch):
    started = []
    monkeypatch.setattr(background, "_start", started.append)

    def starts_one(session, seconds_later):
        for stamp in user.ledger.parent.glob("background-saves/*"):
            os.utime(stamp, (time.time(), stamp.stat().st_mtime - seconds_later))
        background._next_look.clear()  # as in another process
        started.clear()
        background.save_if_due(user.decide(user.bash("ls", session_id=session)))
        return bool(started)

    assert starts_one("a", 0)
    assert not starts_one("a", 20)
    assert starts_one("b", 0)
    assert not starts_one("a", 20)
    assert starts_one("a", 41)
    assert not starts_one("c", -1800)  # as after a save of a large tree
    assert starts_one("a", -86400)  # as after the clock was set back
    user.configure('authority = "local"\n[backups]\nenabled = false\n')
    assert not starts_one("d", 100)


def test_a_worker_saves_for_calls_without_a_session(user):
    with user.start("attach", bufsize=0) as server:
        server.stdin.write(jsonrpc.encode(tool_call(user.bash("ls"))))
        [names] = wait_for(lambda: names_saved(user))
    assert "notes.md" in names
