"""Runs the installed executable as a user would, in a home of their own."""

import contextlib
import json
import os
import pty
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

from sigil_hook_cli import wire
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.gate import gate
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.store import Ledger
from sigil_hook_cli.workers import residency

ROOT = Path(__file__).resolve().parents[2]
HOOK = str(Path(sys.executable).with_name("sigil-hook"))
CONFIG_HOME = "Library/Application Support" if sys.platform == "darwin" else ".config"
STATE_HOME = CONFIG_HOME if sys.platform == "darwin" else ".local/state"


def reason_in(stdout):
    """The reason in Claude Code's deny object, which must be all of stdout; None for an allow."""
    if not stdout:
        return None
    answer = json.loads(stdout)["hookSpecificOutput"]
    assert (answer["hookEventName"], answer["permissionDecision"]) == ("PreToolUse", "deny")
    return answer["permissionDecisionReason"]


def code_of(reason):
    return reason and reason.partition(":")[0]


def hold_in(reason):
    return reason.rpartition("(hold_id: ")[2].removesuffix(")")


def wait_for(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def copy_of_the_program(folder):
    """A second install, and the command that runs it."""
    shutil.copytree(wire.PACKAGE, folder / "sigil_hook_cli")
    shutil.copytree(ROOT / "manifests", folder / "manifests")
    code = f"import sys; sys.path.insert(0, {str(folder)!r}); from sigil_hook_cli import launcher"
    return [sys.executable, "-I", "-c", code + "; launcher.main()"]


class User:
    def __init__(self, folder):
        self.home = Path(folder).resolve() / "home"
        self.project = self.home / "project"
        (self.project / ".git").mkdir(parents=True)
        self.config = self.home / CONFIG_HOME / "sigil-hook" / "config.toml"
        self.ledger = self.home / STATE_HOME / "sigil-hook" / "ledger.db"
        self.env = {"HOME": str(self.home), "PATH": os.defpath}  # no host of this machine's

    def configure(self, text):
        self.config.parent.mkdir(parents=True, exist_ok=True)
        self.config.write_text(text)

    def use_warrant(self, text, settings=""):
        self.configure(f'authority = "local"\n[local]\nwarrant = "warranty.md"\n{settings}')
        self.config.with_name("warranty.md").write_text(text)

    def use_sign(self, info, settings=""):
        self.configure(
            f'authority = "sign"\n[sign]\napi_url = "{info["origin"]}"\n'
            f'api_key = "{info["api_key"]}"\npolicy_hash = "{info["policy_hash"]}"\n'
            f'ca_file = "{info["ca_file"]}"\n{settings}'
        )

    def payload(self, tool, tool_input, **more):
        body = {"cwd": str(self.project), "tool_name": tool, "tool_input": tool_input, **more}
        return json.dumps(body).encode()

    def bash(self, command, **more):
        return self.payload("Bash", {"command": command}, **more)

    def start(self, *arguments, env=None, hook=(HOOK,), **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [*hook, *map(str, arguments)]
        env = self.env | (env or {})
        return subprocess.Popen(command, env=env, cwd=self.project, **pipes | options)

    def run(self, *arguments, stdin=b"", **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(stdin, timeout=120)
        return subprocess.CompletedProcess(
            process.args, process.returncode, stdout.decode(), stderr.decode()
        )

    def run_on_terminal(self, *arguments, typed=""):
        """Run a command at a terminal where `typed` is entered. Returns its status and screen."""
        ours, theirs = pty.openpty()
        process = self.start(
            *arguments,
            stdin=None,
            stdout=None,
            stderr=None,
            preexec_fn=lambda: os.login_tty(theirs),
        )
        os.close(theirs)
        os.write(ours, typed.encode())
        screen = b""
        try:
            while chunk := os.read(ours, 65536):
                screen += chunk
        except OSError:  # how Linux says that the other end has closed
            pass
        os.close(ours)
        return process.wait(60), screen.decode()

    def hook(self, payload, *flags, **options):
        """The reason that the hook's process gives for denying, or None."""
        result = self.run(*flags, stdin=payload, **options)
        assert result.returncode == 0, result.stderr
        return reason_in(result.stdout)

    def decide(self, payload, *flags, env=None):
        """The gate's decision, in this process: much quicker, for tables of cases."""
        assert os.environ["HOME"] == str(self.home)  # or it would use somebody's real ledger
        return gate(payload, Invocation(list(flags), self.env | (env or {}), str(self.project)))

    def code(self, payload, *flags, env=None):
        outcome = self.decide(payload, *flags, env=env).outcome
        return outcome.code if isinstance(outcome, Denial) else None

    def entries(self, *flags):
        return [json.loads(line) for line in self.run("log", "--json", *flags).stdout.splitlines()]

    def sql(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self.ledger)) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def stored_entries(self):
        with Ledger(str(self.ledger.parent)).reading() as connection:
            return list(chain.select(connection, chain.Filter()))

    def faults(self, *flags):
        return json.loads(self.run("log", "verify", "--json", *flags).stdout)["faults"]

    def stored_bytes(self):
        """All that the ledger's files hold."""
        return b"".join(path.read_bytes() for path in self.ledger.parent.glob("ledger.db*"))

    def approve(self, hold_id, answer="y"):
        return self.run_on_terminal("holds", "approve", hold_id, typed=answer + "\n")

    def residents(self):
        return [found for found in residency.running(self.env) if os.path.exists(found.socket)]

    def warm_up(self, *flags, **options):
        """Make a first call, and wait for the resident that it starts."""
        before = self.residents()
        self.hook(self.payload("TodoWrite", {}, session_id="s"), *flags, **options)
        return wait_for(lambda: [found for found in self.residents() if found not in before])[0]

    def stop_residents(self):
        if os.path.isdir(wire.socket_folder(self.env)):
            for resident in residency.running(self.env):
                residency.stop(resident)
