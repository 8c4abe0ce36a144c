"""What the ledger adds to a warm call and to the disk, and its commands, small and huge.

Give numbers of entries as arguments to measure those sizes only.
"""

import itertools
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator

from benchmarks import payloads
from benchmarks.harness import interleave, memory_mb, print_table, process
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Permit
from sigil_hook_cli.gate import gate
from sigil_hook_cli.ledger import chain, store
from tests.support.user import HOOK, User

SIZES = (5_000, 1_000_000)
REAL_CALLS = 5_000
MAX_ENTRY_BYTES, MIN_FREED, MAX_ADDED_MS = 900, 0.9, 0.2
QUERIES = (
    [],
    ["--verdict", "pending"],
    ["--tool", "Bash", "--verdict", "pending"],
    ["--session", payloads.SESSION, "--since", "1000d"],
    ["--since", "1m"],
)
WORDS = (
    "billing",
    "invoice",
    "parser",
    "session",
    "routes",
    "upload",
    "search",
    "account",
    "cache",
)
COMMANDS = (
    *payloads.COMMANDS,
    "python -m pytest tests/{a}/test_{b}.py -q -k 'not slow' 2>&1 | tail -{n}",
    "grep -rn 'def {a}_{b}' src/{a} --include='*.py' | head -{n}",
    "git diff HEAD~{n} -- src/{a}/{b}.py",
    "git add src/{a} && git commit -m 'Retry the {a} request when the {b} times out after {n} s'",
    "sed -n '{n},+60p' src/{a}/{b}_handler.py",
)


def working_days(user: User) -> Iterator[bytes]:
    """Yield varied calls as Claude Code sends them, from three sessions at a time."""
    chance = random.Random(0)
    sessions = [payloads.SESSION] * 3
    for number in itertools.count():
        if number % 100 == 99:
            sessions[number % 3] = str(uuid.UUID(int=chance.getrandbits(128), version=4))
        a, b, n = *chance.sample(WORDS, 2), chance.randrange(1, 400)
        file = f"{user.project}/src/{a}/{b}_{n}.py"
        command = chance.choice(COMMANDS).replace("{a}", a).replace("{b}", b).replace("{n}", str(n))
        calls = [
            *[("Bash", {"command": command, "description": f"Check the {a}"})] * 4,
            *[("Read", {"file_path": file, "offset": n})] * 2,
            ("Edit", {"file_path": file, "old_string": a, "new_string": b}),
            ("Write", {"file_path": file, "content": f"{a} = {n}\n" * n}),
            ("Grep", {"pattern": f"class {a}", "path": f"src/{b}", "glob": "*.py"}),
        ]
        session = chance.choice(sessions)
        yield user.payload(
            *chance.choice(calls),
            session_id=session,
            transcript_path=f"{user.home}/.claude/projects/project/{session}.jsonl",
            permission_mode="default",
            hook_event_name="PreToolUse",
            tool_use_id=f"toolu_{chance.getrandbits(96):024x}",
        )


def grow(user: User, size: int) -> None:
    """Append copies of the real entries, in sessions of a thousand calls."""
    with store.ledger_in(str(user.ledger.parent)).writing() as connection:
        real = [(e.tool, e.details()) for e in chain.select(connection, chain.Filter())]
        for number in range(len(real), size):
            tool, details = real[number % len(real)]
            session = details["call"]["task_id"] = str(
                uuid.uuid5(uuid.NAMESPACE_OID, str(number // 1000))
            )
            chain.append(
                connection, time.time(), chain.ALLOWED, details, session=session, tool=tool
            )
    store.close_all()


def stored_bytes(user: User) -> int:
    """Return the size of all the ledger's files, its reserve included."""
    return sum(file.stat().st_size for file in user.ledger.parent.glob("ledger.*"))


def added_ms(user: User, invocation: Invocation) -> tuple[float, float]:
    """Return what recording adds to a call, by the clock and in processor time."""
    calls = payloads.mixed_calls(user)
    processor: dict[bool, list[float]] = {False: [], True: []}

    def call(number: int, dry_run: bool) -> None:
        start = time.thread_time()
        gate(calls[number % len(calls)], invocation, dry_run=dry_run)
        processor[dry_run].append((time.thread_time() - start) * 1000)

    warm = interleave({"with": lambda n: call(n, False), "without": lambda n: call(n, True)}, 2000)
    store.close_all()
    return (
        warm["with"].median - warm["without"].median,
        statistics.median(processor[False]) - statistics.median(processor[True]),
    )


def verify(user: User) -> tuple[float, float]:
    """Return the seconds and megabytes that `log verify` takes."""
    start, peak = time.perf_counter(), 0.0
    check = subprocess.Popen([HOOK, "log", "verify"], env=user.env, stdout=subprocess.DEVNULL)
    while check.poll() is None:
        peak = max(peak, memory_mb(check.pid))
        time.sleep(0.02)
    assert check.returncode == 0
    return time.perf_counter() - start, peak


def measure(user: User, size: int) -> tuple[list[str], bool]:
    """Return a row of the table, and whether it meets the targets."""
    invocation = Invocation(["--state-dir", str(user.ledger.parent)], user.env, str(user.project))
    for call in itertools.islice(working_days(user), min(size, REAL_CALLS)):
        assert isinstance(gate(call, invocation).outcome, Permit), call
    grow(user, size)
    entry_bytes = stored_bytes(user) / size
    added, added_processor = added_ms(user, invocation)
    logs = {str(q): process(user, [HOOK, "log", *q], [b""], silent=False) for q in QUERIES}
    slowest_log = max(timing.median for timing in interleave(logs, rounds=3).values())
    seconds, memory = verify(user)
    before = stored_bytes(user)
    subprocess.run(
        [HOOK, "log", "prune", "--before", "0s"], env=user.env, capture_output=True, check=True
    )
    freed = 1 - stored_bytes(user) / before
    row = [f"{size:,}", f"{entry_bytes:.0f}", f"{added:.3f}", f"{added_processor:.3f}"]
    row += [f"{slowest_log:.0f}", f"{seconds:.1f}", f"{memory:.0f}", f"{freed:.1%}"]
    return row, entry_bytes <= MAX_ENTRY_BYTES and freed >= MIN_FREED and added < MAX_ADDED_MS


def main() -> None:
    rows = []
    for size in [int(text) for text in sys.argv[1:]] or SIZES:
        with tempfile.TemporaryDirectory() as folder:
            user = User(folder)
            os.environ["HOME"] = str(user.home)
            row, is_met = measure(user, size)
            rows.append([*row, "met" if is_met else "missed"])
    header = ["Entries", "Bytes each", "Added to a call, ms", "In processor time"]
    header += ["Slowest `log`, ms", "`log verify`, s", "Its memory, MB", "Freed by pruning all"]
    print_table([*header, "Targets"], rows)


if __name__ == "__main__":
    main()
