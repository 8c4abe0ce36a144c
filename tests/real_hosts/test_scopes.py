"""Scoped installs and `doctor`'s switches, as the real hosts treat them."""

import json
import subprocess

import pytest

from sigil_hook_cli.stages import CANARY
from tests.real_hosts.agents import Codex, call
from tests.real_hosts.claude import Claude, bash
from tests.support.registered import claude_settings

GUARDED = "cat .env"


def enter(user, name):
    user.project = user.home / name
    user.project.mkdir(exist_ok=True)
    (user.project / ".env").write_text("TOKEN=shown\n")
    if "/" not in name:
        subprocess.run(["git", "init", "-q", user.project], check=True)


@pytest.mark.parametrize("more", [[], ["--attached"]])
def test_claude_codes_user_entry_follows_a_local_choice(user, more):
    claude = Claude(user)
    enter(user, "loose")
    assert user.run("install", "claude-code", *more).returncode == 0
    assert user.run("install", "claude-code", "--scope", "local", "--no-guard").returncode == 0
    for name, is_loose in (("loose", True), ("loose/sub", True), ("other", False)):
        enter(user, name)
        if not is_loose:
            claude.project_settings({"env": {"CLAUDE_PROJECT_DIR": str(user.home / "loose")}})
        [text] = claude.drive([bash(GUARDED)])
        assert ("TOKEN=shown" in text) == is_loose, (name, text)


def test_codexs_workdir_does_not_borrow_a_projects_choice(user):
    codex = Codex(user)
    codex.install()
    codex.approve()
    enter(user, "loose")
    assert user.run("install", "codex", "--scope", "project", "--no-guard").returncode == 0
    read = call("exec_command", {"cmd": GUARDED, "workdir": str(user.project)})
    assert "TOKEN=shown" in codex.drive(read)[0]
    enter(user, "other")
    assert "SIGIL_GUARD" in codex.drive(read)[0]


@pytest.mark.parametrize("name", ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"])
def test_doctor_fails_exactly_when_claude_code_runs_unjudged(user, name):
    claude = Claude(user)
    assert user.run("install", "claude-code").returncode == 0
    usual, content = user.env, json.loads(claude_settings(user).read_text())
    cases = [("On", None, None), ("2", None, None), (None, 1, "0"), ("1", "0", "1")]
    for case in cases:
        shell, own, projects = ({} if value is None else {name: value} for value in case)
        user.env = usual | shell
        claude_settings(user).write_text(json.dumps(content | {"env": own}))
        claude.project_settings({"env": projects})
        [text] = claude.drive([bash(CANARY)])
        assert user.run("doctor").returncode == ("SIGIL_CANARY" not in text), case
