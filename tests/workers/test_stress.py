"""Crowds, neighbours and surroundings that change under a running hook."""

import contextlib
import os
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sigil_hook_cli import wire
from sigil_hook_cli.workers import residency
from tests.support.user import code_of, copy_of_the_program, reason_in, wait_for

NOBODY = 65534


def started(user, payload, *flags, **options):
    process = user.start(*flags, **options)
    process.stdin.write(payload)
    process.stdin.close()
    return process


def verdict(process):
    with process:
        return code_of(reason_in(process.stdout.read()))


def test_64_hooks_from_a_cold_start(user):
    commands = [f"git push -f origin b{n}" if n % 2 else f"echo {n}" for n in range(64)]
    hooks = [started(user, user.bash(command, session_id="s")) for command in commands]
    assert list(map(verdict, hooks)) == [None, "SIGIL_GUARD_REMOTE_HISTORY"] * 32
    assert len(wait_for(user.residents)) == len(list(residency.running(user.env))) == 1
    recorded = [entry["call"]["parts"][0]["intent"]["command"] for entry in user.entries()]
    assert sorted(recorded) == sorted(commands)
    assert user.run("log", "verify").returncode == 0


def test_a_slow_sign_call_holds_up_no_other(user, sign):
    user.warm_up()
    slow = started(user, user.bash("echo SIGN_FAULT_hang"), "--timeout-ms", "7000")
    wait_for(lambda: sign.requests)
    assert user.hook(user.bash("ls")) is None
    assert slow.poll() is None
    sign.close_connections()
    assert verdict(slow) == "SIGIL_UNREACHABLE"


def test_projects_settings_and_versions_never_get_each_others_answers(user, tmp_path):
    strict, elsewhere = user.home / "strict.toml", user.home / "elsewhere"
    strict.write_text(f'authority = "local"\n[guard]\nprotect = ["{user.project}"]\n')
    (elsewhere / ".git").mkdir(parents=True)
    other = copy_of_the_program(tmp_path)
    (tmp_path / "sigil_hook_cli/warrant/starter.md").write_text("## tool_calls\nallowed: http\n")
    callers = [
        ({}, [], user.project, None),
        ({}, [], elsewhere, "SIGIL_GUARD_DELETE"),
        ({}, ["--config", strict], user.project, "SIGIL_GUARD_PROTECTED_PATH"),
        ({"hook": other}, [], user.project, "SIGIL_POLICY_VIOLATION_TOOL_CALL_NOT_ALLOWED"),
    ]
    user.warm_up(), user.warm_up("--config", strict), user.warm_up(hook=other)

    def ask(caller):
        options, flags, folder, _ = caller
        payload = user.bash(f"rm -rf {user.project}/src", cwd=str(folder), session_id=folder.name)
        return code_of(user.hook(payload, *flags, **options))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, callers * 10)) == [caller[-1] for caller in callers] * 10
    assert len(user.residents()) == 3


def test_an_upgrade_in_the_middle_of_a_call(user, sign, tmp_path):
    hook = copy_of_the_program(tmp_path / "install")
    old = user.warm_up(hook=hook)
    assert user.hook(user.bash("ls"), hook=hook) is None
    upgraded = threading.Event()
    sign.rewrite = lambda *answer: (upgraded.wait(20), answer)[1]
    under_way = started(user, user.bash("ls"), "--timeout-ms", "7000", hook=hook)
    wait_for(lambda: len(sign.requests) == 2)
    (tmp_path / "install").rename(tmp_path / "gone")
    copy_of_the_program(tmp_path / "install")
    assert user.hook(user.payload("TodoWrite", {}), hook=hook) is None
    wait_for(lambda: old not in user.residents())
    upgraded.set()
    assert (verdict(under_way), len(sign.requests), len(user.entries())) == (None, 2, 2)


def test_a_stale_socket(user):
    os.makedirs(folder := wire.socket_folder(user.env))
    with socket.socket(socket.AF_UNIX) as dead, contextlib.chdir(folder):
        dead.bind(wire.socket_name([], user.env, ""))
    assert user.hook(user.bash("rm -rf ~", session_id="s"))
    wait_for(user.residents)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can listen as another user")
def test_a_listener_of_another_user_is_told_nothing(user):
    os.makedirs(folder := wire.socket_folder(user.env))
    with socket.socket(socket.AF_UNIX) as listener:
        with contextlib.chdir(folder):
            listener.bind(wire.socket_name([], user.env, ""))
        os.seteuid(NOBODY)
        try:
            listener.listen()
        finally:
            os.seteuid(0)
        hook = started(user, user.bash("rm -rf ~"))
        channel, _ = listener.accept()
        with channel, contextlib.suppress(ConnectionError):
            channel.sendall(wire.READY)
            wire.send(channel, (wire.ALLOW, b"", b""))
            assert channel.recv(1) == b""
        assert verdict(hook) == "SIGIL_GUARD_DELETE"


def test_a_home_that_cannot_be_written(user):
    user.env["HOME"] = "/dev/null/home"  # not even by root
    assert code_of(user.hook(user.bash("ls", session_id="s"))) == "SIGIL_LEDGER_UNAVAILABLE"
    assert user.hook(user.bash("ls", session_id="s"), "--state-dir", user.home) is None


@pytest.mark.parametrize("step", [-7200, 7200])
def test_the_clock_steps(user, sign, monkeypatch, step):
    """Sign runs in this process, so it steps with us; the hook's own process does not."""
    assert user.code(user.bash("ls")) is None
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + step)
    assert user.code(user.bash("ls")) is None
    assert "expired" in user.hook(user.bash("ls"))
    monkeypatch.undo()
    assert user.run("log", "verify").returncode == user.run("log", "replay").returncode == 0


def test_sign_restarts_with_a_new_key(user, sign):
    user.warm_up()
    for _ in range(3):
        assert user.hook(user.bash("ls")) is None
        sign.close_connections()
        sign.published.clear()
        sign.rotate_key()
    assert len(sign.requests) == 3


def test_an_idle_resident_goes(user):
    code = "from sigil_hook_cli.workers.resident import Resident; Resident('s', 0.1).serve()"
    assert user.run(hook=[sys.executable, "-c", code]).returncode == 0
    assert not (user.project / "s").exists()


def test_a_second_large_call_is_judged_beside_the_resident(user, sign):
    user.warm_up()
    content = "x" * 200_000
    hanging = user.payload("Bash", {"command": "echo SIGN_FAULT_hang", "description": content})
    slow = started(user, hanging, "--timeout-ms", "7000")
    wait_for(lambda: sign.requests)
    connections = sign.connections
    for command, code in (("ls", None), ("git push -f", "SIGIL_GUARD_REMOTE_HISTORY")):
        assert user.code(user.payload("Bash", {"command": command, "description": content})) == code
    assert sign.connections == connections + 2  # the resident would have kept its own
    sign.close_connections()
    assert verdict(slow) == "SIGIL_UNREACHABLE"
    assert len(user.entries()) == 3
