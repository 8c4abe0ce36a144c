"""What the benchmarks share: interleaved timing of whole processes, and a Sign on loopback."""

import contextlib
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tests.support.user import ROOT, User

Subject = Callable[[int], None]  # runs once, on the payload of that round


class Timing(NamedTuple):
    median: float  # milliseconds
    p99: float

    @classmethod
    def of(cls, samples: list[float]) -> "Timing":
        return cls(statistics.median(samples), sorted(samples)[int(len(samples) * 0.99)])


def interleave(
    subjects: dict[str, Subject], rounds: int, prepare: Callable[[], None] = lambda: None
) -> dict[str, Timing]:
    """Each round runs every subject once, so that a slow spell of the machine hits them all."""
    samples: dict[str, list[float]] = {name: [] for name in subjects}
    chance = random.Random(0)
    for number in range(-3, rounds):  # the first three warm the caches
        prepare()
        # In a new order, or each would always inherit the same neighbour's leavings.
        for name, subject in chance.sample(list(subjects.items()), len(subjects)):
            start = time.perf_counter()
            subject(number)
            if number >= 0:
                samples[name].append((time.perf_counter() - start) * 1000)
    return {name: Timing.of(values) for name, values in samples.items()}


def process(
    user: User, command: list[str], payloads: list[bytes], *, silent: bool = True, **env: str
) -> Subject:
    """A whole process. A denial would be timing the wrong thing, so it stops the run."""

    def run(number: int) -> None:
        payload = payloads[number % len(payloads)]
        result = subprocess.run(
            command, input=payload, capture_output=True, env=user.env | env, cwd=user.project
        )
        if result.returncode or (silent and result.stdout):
            raise SystemExit(f"{command} failed: {result.stdout[:400]} {result.stderr[:400]}")

    return run


@contextlib.contextmanager
def sign_double(rtt_ms: int = 0) -> Iterator[dict[str, str]]:
    """In a process of its own, so that it does not share an interpreter with the timer."""
    command = [sys.executable, "-m", "tests.support.sign_double", "--rtt-ms", str(rtt_ms)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as double:
        try:
            yield json.loads(double.stdout.readline())
        finally:
            double.terminate()


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print()


def memory_mb(pid: int) -> float:
    """A process's resident memory now."""
    result = subprocess.run(["ps", "-o", "rss=", "-p", str(pid)], capture_output=True)
    return int(result.stdout or 0) * 1024 / 1e6
