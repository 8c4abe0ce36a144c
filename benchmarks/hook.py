"""The command that `install` registers, as a whole process, beside what it is compared with."""

import contextlib
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import payloads
from benchmarks.harness import Subject, interleave, print_table, process, sign_double
from sigil_hook_cli import jsonrpc
from sigil_hook_cli.doctor.callers import tool_call
from sigil_hook_cli.hosts.claude_code.attachment import COMMAND
from tests.support.user import HOOK, ROOT, User

ROUNDS = 200
MEBIBYTE = 1024 * 1024
PEER = ROOT / ".build/peers/node_modules/.bin/cc-safety-net"
FLOOR, NODE, FAR_NODE, RIVAL = "Floor", "Node, loopback", "Node, 30 ms away", "cc-safety-net"
# Each row that has a baseline besides the floor.
AGAINST = {
    "Local, warm": RIVAL,
    "Sign on loopback, warm": NODE,
    "Sign 30 ms away, warm": FAR_NODE,
    "Sign, one-shot": NODE,
}
OTHER_HOSTS = {"codex": "Bash", "hermes": "terminal", "openclaw": "exec", "eliza": "exec"}


@contextlib.contextmanager
def somebody(sign: dict[str, str] | None = None) -> Iterator[User]:
    with tempfile.TemporaryDirectory() as folder:
        user = User(folder)
        if sign:
            user.use_sign(sign)
        try:
            yield user
        finally:
            user.stop_residents()


def installed(user: User, host: str = "claude-code") -> list[str]:
    """The script that the host is told to start. It knows its own arguments."""
    result = user.run("install", host)
    assert result.returncode == 0, result.stderr
    [script] = user.home.glob(f".local/share/sigil-hook/sigil-hook-{host}-????????")
    return [str(script), "--host", host, "--config", str(user.config)]


def warm(user: User, command: list[str], calls: list[bytes]) -> Subject:
    subject = process(user, command, calls)
    subject(0)
    time.sleep(1)  # for the resident that the call has started
    for number in range(len(calls)):
        subject(number)
    return subject


@contextlib.contextmanager
def attached(user: User, hook: list[str], calls: list[bytes]) -> Iterator[Subject]:
    requests = [jsonrpc.encode(tool_call(call)) for call in calls]
    with user.start(hook=[hook[0], COMMAND, *hook[1:]], bufsize=0) as server:

        def ask(number: int) -> None:
            server.stdin.write(requests[number % len(requests)])
            assert b'"text":"{}"' in server.stdout.read(4096)

        yield ask


def local_subjects(stack: contextlib.ExitStack) -> dict[str, Subject]:
    user = stack.enter_context(somebody())
    hook, calls = installed(user), payloads.mixed_calls(user)

    def command(*words: str) -> Subject:
        return process(user, [HOOK, *words], [b""], silent=False)

    intent = json.dumps({"action": "bash", "command": "git status", "task_id": "t"}).encode()
    check = process(user, [HOOK, "check"], [intent], silent=False)
    subjects = {
        FLOOR: process(user, [sys.executable, "-I", "-S", "-c", "pass"], [b""]),
        "Local, warm": warm(user, hook, calls),
        "Local, one-shot": process(user, [*hook, "--no-resident"], calls),
        "A 1 MiB Write, warm": warm(user, hook, payloads.large_write(user, MEBIBYTE)),
        "A 10 MiB Write, warm": warm(user, hook, payloads.large_write(user, 10 * MEBIBYTE)),
        "Attached, request to reply": stack.enter_context(attached(user, hook, calls)),
        "Local, warm, through pip's script": warm(user, [HOOK], calls),
        "`check`, warm": check,
        "`manifest --check`": command("manifest", "--check", str(ROOT / "docs/manifests.md")),
        "`--help`": command("--help"),
        "`explain`": command("explain", "--", payloads.COMMANDS[1]),
    }
    for host, tool in OTHER_HOSTS.items():
        shell = [user.payload(tool, {"command": x}, session_id="s") for x in payloads.COMMANDS]
        subjects[f"Local, warm, {host}"] = warm(user, installed(user, host), shell)
    if PEER.exists():
        peer = [shutil.which("node"), str(PEER), "hook", "--coding-cli"]
        subjects[RIVAL] = process(user, peer, payloads.shell_calls(user), silent=False)
    return subjects


def sign_subjects(stack: contextlib.ExitStack) -> dict[str, Subject]:
    subjects = {}
    for rtt_ms, where, baseline in [(0, "on loopback", NODE), (30, "30 ms away", FAR_NODE)]:
        sign = stack.enter_context(sign_double(rtt_ms))
        user = stack.enter_context(somebody(sign))
        hook, calls = installed(user), payloads.mixed_calls(user)
        subjects[f"Sign {where}, warm"] = warm(user, hook, calls)
        if not rtt_ms:
            subjects["Sign, one-shot"] = process(user, [*hook, "--no-resident"], calls)
        node = [shutil.which("node"), str(Path(__file__).with_name("node_floor.mjs"))]
        node += [sign["origin"], sign["api_key"]]
        shell = payloads.shell_calls(user)
        subjects[baseline] = process(user, node, shell, NODE_EXTRA_CA_CERTS=sign["ca_file"])
    return subjects


def main() -> None:
    with contextlib.ExitStack() as stack:
        subjects = local_subjects(stack) | sign_subjects(stack)
        timings = interleave(subjects, int(sys.argv[1]) if sys.argv[1:] else ROUNDS)
    rows = []
    for name, (median, p99) in timings.items():
        other = timings.get(AGAINST.get(name))
        faster = f"{other.median / median:.1f} times: {AGAINST[name]}" if other else ""
        rows.append(
            [name, f"{median:.2f}", f"{p99:.1f}", f"{median / timings[FLOOR].median:.2f}", faster]
        )
    print_table(["", "Median, ms", "99th percentile, ms", "Times the floor", "Faster"], rows)


if __name__ == "__main__":
    main()
