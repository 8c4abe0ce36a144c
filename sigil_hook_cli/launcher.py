"""The executable: stdin to a worker, its answer to stdout, under one deadline.

It judges nothing and never reads the settings. An allow is an explicit reply; when a worker
dies, hangs or answers nonsense, the launcher prints the denial itself. Its imports are the cost
of every call, so anything that only a failure or a command needs is imported there.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import sys
import time

from sigil_hook_cli import wire

if sys.platform != "win32":
    import posix

GREETING_SECONDS = 1.0


class _Failure(BaseException):
    """A code and a message. Not an Exception, so that no handler on the way out absorbs it."""


def main() -> None:
    arguments = sys.argv[1:]
    if sys.platform == "win32":
        _refuse_windows(arguments)
    elif arguments[:1] == ["check"] and {"-h", "--help", "--json"}.isdisjoint(arguments):
        check(arguments[1:])
    elif _is_for_a_person(arguments) or posix.isatty(0):
        wire.find_dependencies()
        from sigil_hook_cli.commands.main import run

        run(arguments, check)
    else:
        _answer(arguments)


def check(flags: list[str]) -> None:
    """Be the hook for a program, which is all that the `check` command is."""
    _answer([*flags, "--host", wire.PROGRAM_HOST])


def _refuse_windows(arguments: list[str]) -> None:
    """Deny a call in its host's form, or fail a command. A crash would let the call run."""
    from sigil_hook_cli.core.windows import refusal
    from sigil_hook_cli.hosts.answers import answers_of

    if arguments[:1] == ["check"]:
        arguments = ["--host", wire.PROGRAM_HOST]
    print(f"Error: {refusal().message}", file=sys.stderr)
    if _is_for_a_person(arguments):
        sys.exit(2)  # which blocks, should a host have run this
    sys.stdout.buffer.write(answers_of(wire.flag_value(arguments, "--host")).deny_output(refusal()))
    sys.exit(int(_is_check(arguments)))


def _answer(arguments: list[str]) -> None:
    try:
        try:
            verdict, output = _judge(arguments)
        finally:
            _ignore_signals()
    except _Failure as failure:
        verdict, output = wire.DENY, _denial(arguments, *failure.args)
    except BaseException as error:
        message = f"The hook's worker gave no answer ({type(error).__name__})."
        verdict, output = wire.DENY, _denial(arguments, "SIGIL_HOOK_INTERNAL", message)
    try:
        while output:
            output = output[posix.write(1, output) :]
    except OSError:
        posix._exit(2)
    # A host reads the output, and a program the status.
    has_failed = verdict != wire.ALLOW and _is_check(arguments)
    posix._exit(has_failed)  # skips the interpreter's clean-up, a tenth of the call


def _is_check(arguments: list[str]) -> bool:
    return wire.flag_value(arguments, "--host") == wire.PROGRAM_HOST


def _is_for_a_person(arguments: list[str]) -> bool:
    if arguments and not arguments[0].startswith("-"):
        return True
    if len(arguments) > 2 and arguments[0] == "--config" and not arguments[2].startswith("-"):
        from sigil_hook_cli.commands import COMMANDS

        return arguments[2] in COMMANDS
    for before, word in zip(["", *arguments], arguments, strict=False):
        # After a flag it may be that flag's value, and printing help would allow the call.
        if word in ("-h", "--help", "--version") and not before.startswith("-"):
            return True
    return False


def _judge(arguments: list[str]) -> tuple[str, bytes]:
    deadline = time.monotonic() + wire.DEADLINE_SECONDS
    for stop in (_signal.SIGTERM, _signal.SIGINT, _signal.SIGHUP):
        _fail_on(stop, "SIGIL_HOOK_INTERNAL", "The hook was told to stop before it had decided.")
    limit = f"{wire.DEADLINE_SECONDS:g} s"
    _fail_on(_signal.SIGALRM, "SIGIL_INPUT_TIMEOUT", f"The payload did not end within {limit}.")
    _signal.setitimer(_signal.ITIMER_REAL, wire.DEADLINE_SECONDS)

    env = {}
    for name in wire.VARIABLES:
        if (value := posix.environ.get(name.encode())) is not None:
            env[name] = value.decode(sys.getfilesystemencoding(), "surrogateescape")
    cwd = wire.working_folder()
    request = (arguments, env, cwd, deadline, _read_stdin())

    _fail_on(_signal.SIGALRM, "SIGIL_HOOK_TIMEOUT", f"The hook did not decide within {limit}.")
    resident = None if "--no-resident" in arguments else _connect(arguments, env, cwd)
    reply = _ask_resident(resident, request) if resident else None
    match reply or _ask_child(request):
        case (wire.ALLOW, bytes(output), bytes(trace)) if bool(output) == _is_check(arguments):
            verdict = wire.ALLOW
        case (wire.DENY, bytes(output), bytes(trace)) if output.startswith(b"{"):
            verdict = wire.DENY
        case _:
            raise _Failure("SIGIL_HOOK_INTERNAL", "The hook's worker gave an invalid answer.")
    if trace:
        sys.stderr.buffer.write(trace)
        sys.stderr.flush()
    return verdict, output


def _fail_on(signal: int, code: str, message: str) -> None:
    def fail(*_: object) -> None:
        _ignore_signals()
        raise _Failure(code, message)

    _signal.signal(signal, fail)


def _ignore_signals() -> None:
    for signal in (_signal.SIGALRM, _signal.SIGTERM, _signal.SIGINT, _signal.SIGHUP):
        _signal.signal(signal, _signal.SIG_IGN)


def _read_stdin() -> bytes:
    """Read the payload, up to one chunk past the limit: enough for the worker to refuse it."""
    chunks = []
    size = 0
    try:
        while size <= wire.MAX_PAYLOAD_BYTES and (chunk := posix.read(0, 1 << 16)):
            chunks.append(chunk)
            size += len(chunk)
    except OSError as error:
        raise _Failure("SIGIL_INPUT_ERROR", f"Reading stdin failed: {error.strerror}.") from None
    return b"".join(chunks)


def _connect(arguments: list[str], env: dict[str, str], cwd: str) -> _socket.socket | None:
    folder = wire.socket_folder(env)
    if folder is None:
        return None
    channel = _socket.socket(_socket.AF_UNIX)
    channel.settimeout(GREETING_SECONDS)
    try:
        posix.chdir(folder)  # a socket's address may have only about 100 bytes
        channel.connect(wire.socket_name(arguments, env, cwd))
        return channel if wire.is_trusted(wire.peer_user(channel)) else None
    except OSError:
        return None


def _ask_resident(channel: _socket.socket, request: tuple[object, ...]) -> object:
    """Return the resident's reply, or None if it has not judged the call and a child may."""
    try:
        if channel.recv(1) != wire.READY:
            return None
    except TimeoutError:
        _abandon(channel)
        return None
    except OSError:
        return None
    channel.settimeout(None)
    wire.send(channel, request)
    reply = wire.receive(channel)
    return None if reply == wire.BUSY else reply or "invalid"


def _abandon(channel: _socket.socket) -> None:
    """Remove a stuck resident's socket, so no later call waits. If it wakes, it exits."""
    import contextlib

    with contextlib.suppress(OSError):
        posix.unlink(channel.getpeername())


def _ask_child(request: tuple[object, ...]) -> object:
    ours, theirs = _socket.socketpair()
    child = posix.fork()
    if child == 0:
        try:
            ours.close()
            from sigil_hook_cli.workers.one_shot import serve

            serve(theirs, request)
        finally:
            posix._exit(0)
    try:
        theirs.close()
        return wire.receive(ours)
    finally:
        posix.kill(child, _signal.SIGKILL)
        posix.waitpid(child, 0)


def _denial(arguments: list[str], code: str, message: str) -> bytes:
    try:
        from sigil_hook_cli.core.codes import Code
        from sigil_hook_cli.core.verdicts import Denial
        from sigil_hook_cli.hosts.answers import answers_of

        answers = answers_of(wire.flag_value(arguments, "--host"))
        return answers.deny_output(Denial(Code(code), message))
    except BaseException:
        posix.write(2, f"{code}: {message} Reinstall sigil-hook.\n".encode())
        posix._exit(2)
