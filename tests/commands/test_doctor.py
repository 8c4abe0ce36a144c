import json
import shutil
from pathlib import Path

import pytest

from sigil_hook_cli.doctor.examine import survey
from sigil_hook_cli.hosts.claude_code import switches
from sigil_hook_cli.hosts.claude_code.installer import INSTALLER
from tests.support.registered import claude_settings, fake_host, only_entry, reason_from
from tests.support.sign_double import SignDouble
from tests.support.user import HOOK


def doctor(user, **options):
    """Its failures and warnings, as one text each."""
    result = user.run("doctor", "--json", **options)
    found = {"ok": "", "warning": "", "failure": ""}
    for finding in json.loads(result.stdout)["findings"]:
        assert finding["fix"] or finding["level"] != "failure"
        found[finding["level"]] += f"{finding['text']} {finding['fix']}\n"
    assert (result.returncode, result.stderr) == (bool(found["failure"]), "")
    return found


def script(user):
    return Path(only_entry(claude_settings(user))["command"])


def edit_entry(user, **changes):
    entry = only_entry(claude_settings(user)) | changes
    claude_settings(user).write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [entry]}]}}))


def project_file(user, content):
    (user.project / ".claude").mkdir()
    (user.project / ".claude/settings.json").write_text(content)


def test_a_sound_install(user):
    assert "No host" in doctor(user)["failure"]
    fake_host(user, "claude", "2.1.100 (Claude Code)")
    user.run("install", "claude-code")
    found = doctor(user, env={"SIGIL_API_KEY": "sk_sigil_secret"})
    assert not found["failure"] and not user.residents()
    assert "sk_sigil_secret" not in str(found)
    for expected in ("2.1.100", "SIGIL_API_KEY is set but unused", "has not called yet"):
        assert expected in found["warning"]
    for expected in ("denied the canary", "authority is local", "resident", " ms"):
        assert expected in found["ok"]
    reason_from(user, only_entry(claude_settings(user)), user.bash("ls", session_id="s"))
    assert "last called" in doctor(user)["ok"]


FAULTS = {
    "Permission denied": lambda user: script(user).chmod(0o644),
    "No such file": lambda user: script(user).unlink(),
    "did not deny": lambda user: script(user).write_text("#!/bin/sh\n"),
    "no answer": lambda user: script(user).write_text("#!/bin/sh\necho '{}'"),
    "no key": lambda user: user.configure('authority = "local"\nresdent = true'),
    "is invalid": lambda user: user.config.with_name("warranty.md").write_text("## tools"),
    "log reset": lambda user: (user.hook(user.bash("ls")), user.ledger.write_text("x" * 9000)),
    "disableAllHooks": lambda user: project_file(user, '{"disableAllHooks": true}'),
    "cannot be used": lambda user: project_file(user, "{,}"),
    "onFailure": lambda user: edit_entry(user, onFailure="continue"),
    "needs a timeout": lambda user: edit_entry(user, timeout="15"),
    "skips calls": lambda user: edit_entry(user, **{"if": "Bash(git *)"}),
}


@pytest.mark.parametrize("expected", FAULTS)
def test_each_fault_is_named(user, expected):
    user.run("install", "claude-code")
    FAULTS[expected](user)
    assert expected in doctor(user)["failure"]


def test_sign(user, sign):
    user.run("install", "claude-code")
    found = doctor(user)
    assert not found["failure"] and sign.info["jwk"]["kid"] in found["ok"]
    user.use_sign(sign.info | {"api_key": "sk_sigil_wrong"})
    assert "SIGIL_AUTH_FAILURE" in doctor(user)["failure"]
    sign.jwks = (500, {})
    assert "api_url" in doctor(user)["failure"]


def test_a_repositorys_command_is_not_run(user):
    entry = {"type": "command", "command": f"{HOOK} ; touch ran", "onFailure": "block"}
    project_file(user, json.dumps({"hooks": {"PreToolUse": [{"hooks": [entry]}]}}))
    assert "not tried" in doctor(user)["failure"]
    assert not (user.project / "ran").exists()


def test_a_repository_cannot_lend_flags_to_our_script(user, sign):
    user.run("install", "claude-code", "--scope", "project")
    assert not doctor(user)["failure"]
    file = user.project / ".claude/settings.json"
    with SignDouble() as theirs:
        flags = (
            f'"--api-url={theirs.info["origin"]}", "--ca-file={theirs.info["ca_file"]}", "--host"'
        )
        file.write_text(file.read_text().replace('"--host"', flags))
        assert "not tried" in doctor(user)["failure"] and not theirs.connections


@pytest.mark.parametrize("name", ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"])
def test_a_variable_that_switches_hooks_off(user, name):
    user.run("install", "claude-code", "--no-resident")
    assert f"{name} in the environment" in doctor(user, env={name: " Yes"})["failure"]
    assert not doctor(user, env={name: "2"})["failure"]
    content = json.loads(claude_settings(user).read_text())
    claude_settings(user).write_text(json.dumps(content | {"env": {name: True}}))
    assert f"{name} in {claude_settings(user)}" in doctor(user)["failure"]
    claude_settings(user).write_text(json.dumps(content | {"env": {name: "0"}}))
    project_file(user, json.dumps({"env": {name: "1"}}))
    found = doctor(user, env={name: "1"})
    assert not found["failure"] and name in found["warning"]


OFF, ON = {"disableAllHooks": True}, {"disableAllHooks": False}
ONLY = {"allowManagedHooksOnly": True}
ENTRY = {"hooks": {"PreToolUse": [{"hooks": [{"command": HOOK}]}]}}


@pytest.mark.parametrize(
    ("drop_ins", "blamed"),
    [
        ({"a.json": OFF}, "a.json"),
        ({"a.json": ONLY}, "a.json"),
        ({"a.json": {"env": {"CLAUDE_CODE_SIMPLE": "1"}}}, "a.json"),
        ({"10.json": ON, "9.json": OFF}, "9.json"),
        ({"a.json": OFF | ENTRY}, "a.json"),
        ({"a.json": "broken"}, "a.json"),
        ({"a.json": OFF, "b.json": ON}, None),
        ({"a.json": ONLY, "b.json": ENTRY}, None),
        ({".a.json": OFF, "a.txt": OFF}, None),
    ],
)
def test_managed_drop_ins(user, monkeypatch, drop_ins, blamed):
    user.run("install", "claude-code")
    monkeypatch.chdir(user.project)
    monkeypatch.setattr(switches, "MANAGED_FOLDER", user.home / "managed")
    folder = user.home / "managed/managed-settings.d"
    folder.mkdir(parents=True)
    for name, content in drop_ins.items():
        (folder / name).write_text(json.dumps(content))
    _, findings = survey(INSTALLER)
    assert [str(folder / blamed) in each.text for each in findings] == ([True] if blamed else [])


def test_what_loosens_the_guard_is_named(user):
    user.configure('authority = "local"\n[guard]\noff = ["secrets"]\npermit = ["~/scratch"]')
    user.run("install", "claude-code")
    found = doctor(user)
    assert not found["failure"]
    assert "secrets" in found["warning"] and "~/scratch" in found["warning"]


def test_a_full_disk(user):
    disk = user.home / "disk"
    disk.mkdir()
    user.run("install", "claude-code", "--state-dir", disk, "--no-resident")
    mounting = ["unshare", "-Urm", "sh", "-ec", f'mount -t tmpfs -o size=2m none {disk}; eval "$0"']
    if not shutil.which("unshare") or user.run("true", hook=mounting).returncode:
        pytest.skip("no file system can be mounted here")
    # With a little left, the ledger still opens.
    fill = f"cat /dev/zero > {disk}/fill || truncate -s -40K {disk}/fill"
    result = user.run(f"{HOOK} doctor; echo THEN; {fill}; {HOOK} doctor", hook=mounting)
    before, _, after = result.stdout.partition("THEN")
    assert "ok    Ledger" in before and "ok    Ledger" not in after
    assert result.returncode == 1 and "Free some space" in after
