import contextlib
import json
import os
import signal
import socket
import subprocess
import threading

import pytest

from sigil_hook_cli import wire
from sigil_hook_cli.core.isolated import isolated_python
from tests.support.user import code_of, reason_in, wait_for


@pytest.mark.parametrize(
    ("payload", "code"),
    [
        (b"", "SIGIL_INPUT_MALFORMED"),
        (b'{"tool_name": "Bash", "tool_in', "SIGIL_INPUT_MALFORMED"),
        (b"[]", "SIGIL_INPUT_MALFORMED"),
        (b'{"tool_name": "\xff"}', "SIGIL_INPUT_ENCODING"),
        (b'{"tool_name": "Bash", "tool_name": "TodoWrite"}', "SIGIL_INPUT_DUPLICATE_KEY"),
    ],
)
def test_bad_input(user, payload, code):
    assert code_of(user.hook(payload)) == code


def test_a_payload_as_an_editor_saves_it(user):
    text = json.dumps(json.loads(user.bash("ls", new_key=[1.5])), indent=2).replace("\n", "\r\n")
    assert user.hook(text.encode("utf-8-sig")) is None


def test_endless_stdin(user):
    with open("/dev/zero", "rb") as zeros:
        stdout, _ = user.start(stdin=zeros).communicate()
    assert code_of(reason_in(stdout)) == "SIGIL_INPUT_TOO_LARGE"


def test_stdin_that_never_ends(user):
    with user.start() as hook:
        assert code_of(reason_in(hook.stdout.read())) == "SIGIL_INPUT_TIMEOUT"


def test_closed_stdin(user):
    stdout, _ = user.start(stdin=None, preexec_fn=lambda: os.close(0)).communicate()
    assert code_of(reason_in(stdout)) == "SIGIL_INPUT_ERROR"


def test_exit_2_when_the_denial_cannot_be_written(user):
    hook = user.start(stdin=subprocess.DEVNULL, stdout=None, preexec_fn=lambda: os.close(1))
    hook.communicate()
    assert hook.returncode == 2


def test_a_terminal_gets_help(user):
    status, screen = user.run_on_terminal()
    assert (status, "Usage: sigil-hook" in screen) == (0, True)


@pytest.mark.parametrize("resident", [False, True])
@pytest.mark.parametrize(
    ("blow", "code"),
    [(signal.SIGKILL, "SIGIL_HOOK_INTERNAL"), (signal.SIGSTOP, "SIGIL_HOOK_TIMEOUT")],
)
def test_a_worker_killed_or_stopped_mid_call(user, sign, resident, blow, code):
    worker = user.warm_up().pid if resident else None
    with user.start("--timeout-ms", "7000") as hook:
        hook.stdin.write(user.bash("echo SIGN_FAULT_hang"))
        hook.stdin.close()
        wait_for(lambda: sign.requests)
        os.kill(worker or int(subprocess.check_output(["pgrep", "-P", str(hook.pid)])), blow)
        assert code_of(reason_in(hook.stdout.read())) == code
    assert len(sign.requests) == 1


@pytest.mark.parametrize(
    "reply", [None, (), (wire.ALLOW,), (wire.ALLOW, b"{}", b""), (wire.DENY, b"", b""), "allow", 0]
)
def test_nonsense_from_a_worker_is_a_denial(user, reply):
    def answer():
        channel, _ = listener.accept()
        with channel:
            channel.sendall(wire.READY)
            wire.receive(channel)
            wire.send(channel, reply)

    folder = wire.socket_folder(user.env)
    os.makedirs(folder)
    with socket.socket(socket.AF_UNIX) as listener:
        with contextlib.chdir(folder):
            listener.bind(wire.socket_name([], user.env, ""))
        listener.listen()
        threading.Thread(target=answer, daemon=True).start()
        assert code_of(user.hook(user.bash("ls"))) == "SIGIL_HOOK_INTERNAL"


def test_a_warm_call_imports_next_to_nothing(user):
    def imports(command, **options):
        hook = [command[0], "-X", "importtime", *command[1:]]
        lines = user.run(hook=hook, **options).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    user.warm_up()
    launcher = isolated_python("launcher", "-S")
    extra = imports(launcher, stdin=user.bash("ls")) - imports([*launcher[:-1], "pass"])
    assert extra - {"linecache"} == {
        "_socket",
        "sigil_hook_cli",
        "sigil_hook_cli.launcher",
        "sigil_hook_cli.wire",
    }
