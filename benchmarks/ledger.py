"""What the ledger adds to a warm call, and its commands, when it is small and when it is huge."""

import os
import subprocess
import tempfile
import time

from benchmarks import payloads
from benchmarks.harness import interleave, memory_mb, print_table, process
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.gate import gate
from sigil_hook_cli.ledger import chain, store
from tests.support.user import HOOK, User

SIZES = (1_000, 1_000_000)
QUERIES = (
    [],
    ["--verdict", "pending"],
    ["--tool", "Bash", "--verdict", "pending"],
    ["--session", "session-0", "--since", "1000d"],
    ["--since", "1m"],
)


def grow(user: User, size: int) -> None:
    """Append copies of the real entries, in sessions of a thousand calls."""
    with store.ledger_in(str(user.ledger.parent)).writing() as connection:
        real = [(e.tool, e.details()) for e in chain.select(connection, chain.Filter(), last=17)]
        for number in range(chain.head(connection)[0], size):
            tool, details = real[number % len(real)]
            session = f"session-{number // 1000}"
            chain.append(
                connection, time.time(), chain.ALLOWED, details, session=session, tool=tool
            )
    store.close_all()


def measure(user: User, size: int) -> list[str]:
    calls = payloads.mixed_calls(user)
    invocation = Invocation(["--state-dir", str(user.ledger.parent)], user.env, str(user.project))
    for call in calls:
        gate(call, invocation)
    grow(user, size)
    warm = interleave(
        {
            "with": lambda n: gate(calls[n % len(calls)], invocation),
            "without": lambda n: gate(calls[n % len(calls)], invocation, dry_run=True),
        },
        rounds=1000,
    )
    logs = {str(q): process(user, [HOOK, "log", *q], [b""], silent=False) for q in QUERIES}
    slowest_log = max(timing.median for timing in interleave(logs, rounds=5).values())
    start = time.perf_counter()
    verify = subprocess.Popen([HOOK, "log", "verify"], env=user.env, stdout=subprocess.DEVNULL)
    peak = 0
    while verify.poll() is None:
        peak = max(peak, memory_mb(verify.pid))
        time.sleep(0.02)
    assert verify.returncode == 0
    return [
        f"{size:,}",
        f"{warm['with'].median - warm['without'].median:.2f}",
        f"{slowest_log:.0f}",
        f"{time.perf_counter() - start:.1f}",
        f"{peak:.0f}",
        f"{os.path.getsize(user.ledger) / 1e6:,.0f}",
    ]


def main() -> None:
    rows = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(User(folder), size))
    header = ["Entries", "Added to a call, ms", "Slowest `log`, ms", "`log verify`, s"]
    print_table([*header, "Its memory, MB", "File, MB"], rows)


if __name__ == "__main__":
    main()
