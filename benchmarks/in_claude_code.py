"""What a tool call costs inside a real Claude Code. Run it under tests/real_hosts/offline.py."""

import json
import shutil
import statistics
from itertools import pairwise

from benchmarks.harness import print_table
from benchmarks.hook import PEER, somebody
from tests.real_hosts.claude import Claude, bash
from tests.support.registered import claude_settings
from tests.support.user import User

SESSIONS, TURNS = 5, 40


def with_the_peer(user: User) -> None:
    arguments = [str(PEER), "hook", "--coding-cli"]
    entry = {"type": "command", "command": shutil.which("node"), "args": arguments}
    claude_settings(user).parent.mkdir(exist_ok=True)
    claude_settings(user).write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [entry]}]}}))


SET_UPS = {
    "No hook": lambda user: None,
    "sigil-hook": lambda user: user.run("install", "claude-code").check_returncode(),
    "sigil-hook, attached": (
        lambda user: user.run("install", "claude-code", "--attached").check_returncode()
    ),
    "cc-safety-net": with_the_peer,
}


def one_session(name: str) -> list[float]:
    """The milliseconds from each request for the model to the next, once all is warm."""
    with somebody() as user:
        claude = Claude(user)
        SET_UPS[name](user)
        answers = claude.drive([bash(f"echo {number}") for number in range(TURNS)])
        assert answers == [str(number) for number in range(TURNS)], answers
        return [(end - start) * 1000 for start, end in pairwise(claude.times[10:])]


def main() -> None:
    samples: dict[str, list[float]] = {name: [] for name in SET_UPS}
    for _ in range(SESSIONS):
        for name in SET_UPS:
            samples[name] += one_session(name)
    medians = {name: statistics.median(values) for name, values in samples.items()}
    rows = [[name, f"{ms:.1f}", f"{ms - medians['No hook']:.1f}"] for name, ms in medians.items()]
    print_table(["A turn with one `echo`", "Median, ms", "Added, ms"], rows)


if __name__ == "__main__":
    main()
