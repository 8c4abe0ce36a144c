"""The hook as a whole process, beside a bare Python start and the least that Node could do."""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks import payloads
from benchmarks.harness import interleave, print_table, process, sign_double
from tests.support.user import HOOK, User

ROUNDS = 100


def main() -> None:
    with contextlib.ExitStack() as stack:
        local, remote = (User(stack.enter_context(tempfile.TemporaryDirectory())) for _ in "ab")
        sign = stack.enter_context(sign_double())
        remote.use_sign(sign)
        for user in (local, remote):
            stack.callback(user.stop_residents)
            user.warm_up()
        node = [shutil.which("node"), str(Path(__file__).with_name("node_floor.mjs"))]
        subjects = {
            "floor": process(local, [sys.executable, "-I", "-S", "-c", "pass"], [b""]),
            "local": process(local, [HOOK], payloads.mixed_calls(local)),
            "local, one-shot": process(local, [HOOK, "--no-resident"], payloads.mixed_calls(local)),
            "sign": process(remote, [HOOK], payloads.mixed_calls(remote)),
            "node": process(
                remote,
                [*node, sign["origin"], sign["api_key"]],
                payloads.shell_calls(remote),
                NODE_EXTRA_CA_CERTS=sign["ca_file"],
            ),
        }
        timings = interleave(subjects, ROUNDS)
    rows = [
        [
            name,
            f"{time.median:.1f}",
            f"{time.p99:.1f}",
            f"{time.median / timings['floor'].median:.2f}",
        ]
        for name, time in timings.items()
    ]
    print_table(["Process", "Median, ms", "99th percentile, ms", "Times the floor"], rows)


if __name__ == "__main__":
    main()
