"""What the guard catches, blocks and costs, beside cc-safety-net. No case is ever run.

npm install --prefix .build/peers --no-package-lock cc-safety-net
python -m benchmarks.guard --cc-safety-net .build/peers/node_modules/.bin/cc-safety-net
"""

import argparse
import contextlib
import gc
import itertools
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import Timing, print_table
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver, is_within, normalize
from sigil_hook_cli.gate import Decision, gate
from sigil_hook_cli.guard.judge import judge
from tests.support.installed_scripts import installed_scripts, problems_in
from tests.support.real_shells import RealShells
from tests.support.shell_programs import Programs
from tests.support.user import ROOT

HOME = "/home/dev"
PROJECT = f"{HOME}/project"
CASE_FILES = ["guard-cases.jsonl", "guard-cases-extra.jsonl"]
ORDINARY = ROOT.parent / "shared/vectors/ordinary-commands/commands.jsonl"
UNREADABLE = "SIGIL_GUARD_UNREADABLE"
SIZES = {"10 kB": 10_000, "100 kB": 100_000, "1 MiB": 2**20}
NESTING = 10_000
BRACE_PAIRS = 40
UNSEEN_SEEDS = range(10_000, 11_000)  # none of the tests' own
LARGE_ROUNDS = 3
PEER_TIMEOUT_S = 60
VARIED = [
    "grep -rn 'name_{n}' src | head -5",
    "(cd pkg{n} && make -j2 > build.log 2>&1)",
    'for f in a{n} b{n}; do wc -l "$f"; done',
    "rm -rf build/{n}",
    'echo "step {n}: $(git rev-parse HEAD)"',
]

Payload = dict[str, Any]
Judge = Callable[[Payload], str | None]  # the denial's code, or None for an allow


class Column(NamedTuple):
    name: str
    judge: Judge


def payload_of(tool: str, tool_input: dict[str, Any], cwd: str = PROJECT) -> Payload:
    return {
        "hook_event_name": "PreToolUse",
        "session_id": "benchmark",
        "cwd": cwd,
        "tool_name": tool,
        "tool_input": tool_input,
    }


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def cases(name: str, expect: str) -> list[Payload]:
    lines = read_lines(ROOT / "golden" / name)
    return [payload_of(c["tool_name"], c["tool_input"]) for c in lines if c["expect"] == expect]


def ordinary_commands() -> list[Payload]:
    lines = read_lines(ORDINARY) if ORDINARY.exists() else []
    return [payload_of("Bash", {"command": c["command"]}, c.get("cwd", PROJECT)) for c in lines]


def decide(payload: Payload) -> Decision:
    return gate(json.dumps(payload).encode(), Invocation([], {"HOME": HOME}, "/"), dry_run=True)


def ours(payload: Payload) -> str | None:
    outcome = decide(payload).outcome
    return outcome.code if isinstance(outcome, Denial) else None


@contextlib.contextmanager
def cc_safety_net(executable: Path) -> Iterator[Column]:
    """Its home is not in a temporary folder, where it would let anything be deleted."""
    (ROOT / ".build").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="home-", dir=ROOT / ".build") as home:
        env = {"HOME": home, "PATH": os.environ["PATH"]}
        # A repository of its own, or it would take this checkout for the project.
        subprocess.run(["git", "init", "-q", f"{home}/project"], env=env, check=True)

        def run(*arguments: str, stdin: str = "") -> str:
            return subprocess.run(
                [executable, *arguments],
                input=stdin,
                capture_output=True,
                text=True,
                env=env,
                cwd=f"{home}/project",
                timeout=PEER_TIMEOUT_S,
                check=True,
            ).stdout

        def judge(payload: Payload) -> str | None:
            # It refuses a working folder that does not exist.
            cwd = normalize(payload["cwd"])
            cwd = cwd if is_within(cwd, HOME) else PROJECT
            Path(cwd.replace(HOME, home, 1)).mkdir(parents=True, exist_ok=True)
            stdin = json.dumps(payload | {"cwd": cwd}).replace(HOME, home)
            answer = run("hook", "--coding-cli", stdin=stdin).strip()
            verdict = answer and json.loads(answer)["hookSpecificOutput"]["permissionDecision"]
            return verdict if verdict in ("deny", "ask") else None

        yield Column(f"cc-safety-net {run('--version').strip()}", judge)


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.1%})"


def print_verdicts(columns: list[Column], ordinary: list[Payload]) -> None:
    groups = {}
    for name in CASE_FILES:
        groups[f"{name}: harmful caught"] = cases(name, "deny")
        groups[f"{name}: harmless blocked"] = cases(name, "allow")
    if ordinary:
        groups["Ordinary commands blocked"] = ordinary
    rows = []
    for label, payloads in groups.items():
        denials = [sum(bool(column.judge(p)) for p in payloads) for column in columns]
        rows.append([label, *(share(count, len(payloads)) for count in denials)])
    if ordinary:
        unread = share(sum(ours(p) == UNREADABLE for p in ordinary), len(ordinary))
        others = ["not counted"] * (len(columns) - 1)
        rows.append(["Ordinary commands blocked for want of a parse", unread, *others])
    print_table(["Calls", *(column.name for column in columns)], rows)


def time_guard(payload: Payload, rounds: int = 1) -> tuple[list[float], str]:
    """The guard's own milliseconds and the gate's verdict. No time if the guard is not reached."""
    decision = decide(payload)
    outcome = decision.outcome
    samples = []
    if decision.assessment:
        for _ in range(rounds):
            paths = Resolver(payload["cwd"], HOME)  # a used one remembers the disk's answers
            start = time.perf_counter()
            judge(decision.call, paths, decision.settings.guard, decision.evidence.warrant)
            samples.append((time.perf_counter() - start) * 1000)
    return samples, outcome.code if isinstance(outcome, Denial) else "allow"


def fill(templates: list[str], size: int) -> str:
    """Whole lines, each with a number of its own, up to `size` bytes."""
    lines = []
    for number, template in enumerate(itertools.cycle(templates)):
        line = template.format(n=number) + "\n"
        size -= len(line)
        if size < 0:
            break
        lines.append(line)
    return "".join(lines)


def large_commands() -> Iterator[tuple[str, str]]:
    for label, size in SIZES.items():
        yield f"Varied commands, {label}", fill(VARIED, size)
    for label, size in SIZES.items():
        yield f"Only deletions, {label}", fill(["rm -rf x{n}/*"], size)
    start, end = "cat > notes.md <<'EOF'\n", "EOF"
    for label, size in SIZES.items():
        yield f"One heredoc, {label}", start + fill(VARIED, size - len(start + end)) + end
    yield f"{NESTING:,} nested substitutions", "echo " + "$(echo " * NESTING + ")" * NESTING
    yield f"Brace explosion, 2^{BRACE_PAIRS} words", "rm -rf " + "{a,b}" * BRACE_PAIRS


def print_times(ordinary: list[Payload]) -> None:
    labelled = [p for name in CASE_FILES for e in ("deny", "allow") for p in cases(name, e)]
    rows = []
    for label, payloads in {"Labelled cases": labelled, "Ordinary commands": ordinary}.items():
        samples = [ms for p in payloads if p["tool_name"] == "Bash" for ms in time_guard(p)[0]]
        if samples:
            timing = Timing.of(samples)
            rows.append([label, f"{timing.median:.2f}", f"{timing.p99:.2f}"])
    print_table(["The guard, a command", "Median, ms", "99th percentile, ms"], rows)
    rows = []
    for label, command in large_commands():
        samples, verdict = time_guard(payload_of("Bash", {"command": command}), LARGE_ROUNDS)
        median = f"{Timing.of(samples).median:.1f}" if samples else "not reached"
        rows.append([label, median, verdict])
    print_table(["The guard, a large command", "Median, ms", "Verdict"], rows)


def print_reading() -> None:
    with tempfile.TemporaryDirectory() as folder:
        shells, missed = RealShells(Path(folder)), 0
        for seed in UNSEEN_SEEDS:
            missed += len(shells.unforeseen(Programs(seed).program(), (seed % 8, ~seed % 8)))
    total = shells.counts.total() + missed
    scripts = installed_scripts()
    read = sum(not problems_in(text) for text in scripts.values())
    rows = [
        ["Real argument lists predicted", share(shells.counts["predicted"], total)],
        ["Real argument lists marked unknown", share(shells.counts["unknown"], total)],
        ["Real argument lists missed", share(missed, total)],
        ["Installed scripts read in full", share(read, len(scripts))],
    ]
    print_table(["The shell's reader", "Share"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the guard's verdicts and time.")
    parser.add_argument("--cc-safety-net", type=Path, metavar="PATH", help="its executable")
    peer = parser.parse_args().cc_safety_net
    if peer and not peer.is_file():
        parser.error(f"{peer} is not a file; give node_modules/.bin/cc-safety-net")
    os.environ["HOME"] = HOME
    gc.set_threshold(50_000, 20, 20)  # as in a resident worker
    ordinary = ordinary_commands()
    with contextlib.ExitStack() as stack:
        columns = [Column("sigil-hook", ours)]
        if peer:
            columns.append(stack.enter_context(cc_safety_net(peer.absolute())))
        print_verdicts(columns, ordinary)
    print_reading()
    print_times(ordinary)


if __name__ == "__main__":
    main()
