"""Runs a harmless program in a real shell, and compares that with what the reader predicts."""

import os
import re
import shutil
import subprocess
from collections import Counter

from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.guard.model.budget import Budget
from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import SET, UNKNOWN, is_exact, plain
from sigil_hook_cli.guard.reading import read_code

SHELLS = ("bash", "zsh")
BETWEEN, END = "\x1f", "\x1e"
TOOLS = {
    "record": r"""{ for word do printf '%s\037' "$word"; done; printf '\036'; } >> "$SCENE/log" """,
    "more": 'test -e "$SCENE/rounds/1" && rm "$SCENE/rounds/1" || rm "$SCENE/rounds/2"',
    "unknown": "echo from elsewhere",
}


class RealShells:
    def __init__(self, folder):
        self.folder = folder.resolve()
        for name in ("bin", "rounds", "work/sub"):
            (self.folder / name).mkdir(parents=True)
        for name, code in TOOLS.items():
            (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{code}\n")
            (self.folder / "bin" / name).chmod(0o755)
        self.counts = Counter()

    def really(self, shell, code, flags):
        """The argument lists that `record` gets."""
        work, log = self.folder / "work", self.folder / "log"
        log.write_text("")
        for name in "12":
            (self.folder / "rounds" / name).touch()
        for number in range(3):
            (work / f"flag{number}").unlink(missing_ok=True)
            if flags >> number & 1:
                (work / f"flag{number}").touch()
        path = f"{self.folder}/bin:{os.environ['PATH']}"
        env = {"HOME": str(self.folder), "PATH": path, "SCENE": str(self.folder), "OUTSIDE": "o u"}
        command = [shutil.which(shell), "-c", code]
        subprocess.run(command, cwd=work, env=env, input=b"", capture_output=True, timeout=60)
        return {tuple(line.split(BETWEEN)[:-1]) for line in log.read_text().split(END)[:-1]}

    def predicted(self, code):
        work = str(self.folder / "work")
        reading = read_code(
            "shell", code, Resolver(work, str(self.folder)), Budget(len(code)), work
        )
        assert reading.is_complete(), (reading.problems, code)
        runs = [effect for effect in reading.effects if effect[:2] == (Kind.RUN, "record")]
        return {tuple(effect.program[1:]) for effect in runs}

    def unforeseen(self, code, flag_sets):
        """Each argument list of either shell that the reader neither predicted nor left open."""
        predicted = self.predicted(code)
        exact = {tuple(map(plain, words)) for words in predicted}
        open_ones = [as_pattern(words) for words in predicted if not all(map(is_exact, words))]
        missed = []
        for shell in SHELLS:
            for words in {w for flags in flag_sets for w in self.really(shell, code, flags)}:
                text = "".join(word + BETWEEN for word in words)
                if words in exact:
                    self.counts["predicted"] += 1
                elif any(re.fullmatch(pattern, text, re.DOTALL) for pattern in open_ones):
                    self.counts["unknown"] += 1
                else:
                    missed.append((shell, words))
        return missed


def as_pattern(words):
    """A gap can hold anything. A word that is nothing but gaps can also be no word at all."""
    parts = []
    for word in words:
        gaps = re.sub(f"(?:[\ufdd0-\ufdd5]|{SET}.*?\\])+", UNKNOWN, word)
        parts.append(".*" if gaps == UNKNOWN else re.escape(gaps).replace(UNKNOWN, ".*") + BETWEEN)
    return re.sub(r"(?:\.\*)+", ".*", "".join(parts))
