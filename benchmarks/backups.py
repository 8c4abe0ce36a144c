"""What backups and git's state add to a warm call, in a small and in a 50,000-file repository."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import payloads
from benchmarks.harness import Subject, interleave, print_table, process
from benchmarks.hook import FLOOR, installed, somebody, warm
from tests.support.user import User

ROUNDS = 60
HARMLESS, NO_BACKUPS = "`git log`, which destroys nothing", "The same, with backups off"
NEW_FILE, OVERWRITE = "A Write of a new file", "A Write over 20 kB"
STATUS, RESET = "`git status` alone", "`git reset --hard`, on a clean tree"
DISCARD = "`git reset --hard && git clean -fd`"
SMALL_FILES = "`rm -rf` of 1,000 new files of 2 kB"
COMMIT = "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a"


def make_repository(user: User, files: int) -> None:
    text = payloads.source_code(400_000)
    for number in range(files):
        path = user.project / f"src/{number // 1000}/{number // 50 % 20}/{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text[number * 7 :][:500])
    (user.project / ".gitignore").write_text("scratch\n")
    (user.project / "scratch/many").mkdir(parents=True)
    time.sleep(1)  # or git would take each file for one that may have changed since
    subprocess.run(COMMIT, shell=True, cwd=user.project, env=user.env, check=True)


def subjects_in(user: User, other: User) -> dict[str, Subject]:
    hook = installed(user)
    other.configure('authority = "local"\n[backups]\nenabled = false\n')

    def bash(command: str, who: User = user) -> list[bytes]:
        return [who.bash(command, session_id=payloads.SESSION)]

    def write(name: str) -> list[bytes]:
        tool_input = {"file_path": str(user.project / name), "content": "new"}
        return [user.payload("Write", tool_input, session_id=payloads.SESSION)]

    return {
        FLOOR: process(user, [sys.executable, "-I", "-S", "-c", "pass"], [b""]),
        HARMLESS: warm(user, hook, bash("git log")),
        NO_BACKUPS: warm(other, installed(other), bash("git log", other)),
        NEW_FILE: process(user, hook, write("scratch/new.txt")),
        OVERWRITE: process(user, hook, write("scratch/notes.txt")),
        STATUS: process(user, [shutil.which("git"), "status"], [b""], silent=False),
        RESET: process(user, hook, bash("git reset --hard")),
        DISCARD: process(user, hook, bash("git reset --hard && git clean -fd")),
        SMALL_FILES: process(user, hook, bash("rm -rf scratch/many")),
    }


def change_files(project: Path) -> None:
    """Give every file new content, so that the store has none of it yet."""
    (project / "scratch/notes.txt").write_bytes(os.urandom(20_000))
    for number in range(1000):
        (project / f"scratch/many/{number}").write_bytes(os.urandom(2000))


def calls(files: int, rounds: int) -> dict[str, float]:
    with somebody() as user, somebody() as other:
        make_repository(user, files)
        subjects = subjects_in(user, other)
        timings = interleave(subjects, rounds, lambda: change_files(user.project))
    return {name: timing.median for name, timing in timings.items()}


def large_file() -> None:
    with somebody() as user:
        with open(user.project / "large.bin", "wb") as file:
            for _ in range(500):
                file.write(os.urandom(1_000_000))
        os.sync()
        resident = user.warm_up()
        before, start = peak_mb(resident.pid), time.perf_counter()
        reason = user.hook(user.bash("rm large.bin", session_id="s"))
        seconds, after = time.perf_counter() - start, peak_mb(resident.pid)
    outcome = "held" if reason else "saved"
    print(f"500 MB: {outcome} in {seconds:.1f} s. Peak memory: {before:.0f} MB, then {after:.0f}.")


def peak_mb(pid: int) -> float:
    with contextlib.suppress(OSError):  # only Linux says
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1000
    return float("nan")


def main() -> None:
    rounds = int(sys.argv[1]) if sys.argv[1:] else ROUNDS
    small, large = calls(200, rounds), calls(50_000, rounds)
    rows = [[name, f"{small[name]:.2f}", f"{large[name]:.2f}"] for name in small]
    print_table(["Median, ms", "200 files", "50,000 files"], rows)
    large_file()


if __name__ == "__main__":
    main()
