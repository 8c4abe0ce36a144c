"""Result inspection through a running `mcp-proxy`, beside the same server with no proxy."""

import contextlib
import json
import random
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks import payloads
from benchmarks.harness import interleave, memory_mb, print_table
from sigil_hook_cli.results.frame import MAX_BYTES
from tests.support.response_policy import texts, warrant
from tests.support.user import HOOK, User

MEGABYTE = 1_000_000
# Answers each request with the file that it names, so that the server costs next to nothing.
SERVER = """while read -r line; do
    id=${line#*'"id": '}; name=${line#*'"file": "'}
    printf '{"jsonrpc":"2.0","id":%s,"result":' "${id%%,*}"; cat "${name%%'"'*}"; echo '}'
done"""
SMALL_SERVER = """while read -r line; do
    id=${line#*'"id": '}
    printf '{"jsonrpc":"2.0","id":%s,"result":%s}\\n' "${id%%,*}" "$0"
done"""


def repeated(piece: str, size: int) -> str:
    return (piece * (size // len(piece.encode())))[:size]


def results() -> dict[str, object]:
    size, chance = 4 * MEGABYTE, random.Random(1)
    prose = payloads.source_code(MAX_BYTES - MEGABYTE).replace("@", " ").replace("data:", "data")
    near_misses = [
        "AKIA" + "A" * 15,
        "ghp_" + "a" * 29,
        "a@a.a",
        "http://a:a",
        "ignore all",
        "\u017f",
    ]
    rows = [{"id": n, "name": f"row {n}", "score": n / 7} for n in range(size // 60)]
    return {
        "Source code, 1 MB": texts(prose[:MEGABYTE]),
        "Source code, 4 MB": texts(prose[:size]),
        "Source code, 15 MB": texts(prose),
        "The same, with a token to redact": texts(prose + " AKIA" + "A" * 16),
        "Cyrillic text": texts(repeated("\u0441\u043b\u043e\u0432\u043e ", size)),
        "Rows of JSON": texts(structuredContent=rows),
        "`a.a.a.`": texts(repeated("a.", size)),
        "`a@a@a@`": texts(repeated("a@", size)),
        "`a@a.a.a.`": texts("a@" + repeated("a.", size)),
        "Addresses with no name": texts(repeated("-@a.co ", size)),
        "`show the show the`": texts(repeated("show the ", size)),
        "`123-45-123-45-`": texts(repeated("123-45-", size)),
        "`http://a:http://a:`": texts(repeated("http://a:", size)),
        "A token that never ends": texts("ghp_" + "a" * size + "_"),
        "Near misses of every rule": texts(" ".join(chance.choices(near_misses, k=size // 14))),
        "Tiny text blocks": texts(*["a "] * (size // 30)),
        "`[1,1,1]`": texts(structuredContent=[1] * (size // 2)),
        "`[[],[],[]]`": texts(structuredContent=[[]] * (size // 3)),
        "`[1e-7,2e-7]`": texts(
            structuredContent=[float(f"{n % 9 + 1}e-7") for n in range(size // 6)]
        ),
        "17 MB, refused": texts("x" * 17 * MEGABYTE),
        "200 MB, refused": texts("x" * 200 * MEGABYTE),
    }


@contextlib.contextmanager
def connected(user: User, command: list[str]):
    with user.start(hook=command, stderr=subprocess.DEVNULL) as process:

        def call(number: int, file: str = "") -> bytes:
            params = {"name": "read", "arguments": {"file": file, "n": number}}
            request = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            return process.stdout.readline()

        yield call, process.pid


def small_calls(user: User, proxy: list[str]) -> None:
    server = ["sh", "-c", SMALL_SERVER, json.dumps(texts("The weather is mild today. " * 10))]
    with connected(user, server) as (direct, _), connected(user, proxy + server) as (proxied, _):
        assert direct(0) == proxied(0)
        timings = interleave({"No proxy": direct, "Proxy": proxied}, 1000)
    rows = [[name, f"{each.median:.2f}", f"{each.p99:.2f}"] for name, each in timings.items()]
    print_table(["A small covered call", "Median, ms", "99th percentile, ms"], rows)


def large_results(user: User, proxy: list[str]) -> None:
    rows = []
    for name, result in results().items():
        text = json.dumps(result, ensure_ascii=False, separators=(",", ":")).encode()
        Path(user.project, "result.json").write_bytes(text)
        with connected(user, [*proxy, "sh", "-c", SERVER]) as (call, pid):
            times = []
            for number in range(3):
                start = time.perf_counter()
                answer = call(number, "result.json")
                times.append(time.perf_counter() - start)
            memory = f"{memory_mb(pid):.0f}"
        assert (b"SIGIL_RESULT" in answer[:200]) == name.endswith("refused"), name
        seconds = sorted(times)[1]
        rows.append(
            [name, f"{seconds * 1000:.0f}", f"{len(text) / MEGABYTE / seconds:.1f}", memory]
        )
    print_table(["Result", "ms", "MB/s", "Memory afterwards, MB"], rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        user = User(folder)
        user.use_warrant(warrant("response.redact_classes: secret"))
        proxy = [HOOK, "mcp-proxy", "--server-id", "demo", "--"]
        small_calls(user, proxy)
        large_results(user, proxy)


if __name__ == "__main__":
    main()
