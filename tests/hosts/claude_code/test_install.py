import json
import shutil

import pytest

from tests.support.registered import (
    claude_settings,
    fake_host,
    only_entry,
    reason_from,
    second_python,
    start_entry,
)
from tests.support.user import User, code_of, copy_of_the_program

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "/opt/sigil-hook-audit.sh"}]}


def install(user, *flags, **options):
    result = user.run("install", "claude-code", *flags, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def write_settings(user, text):
    claude_settings(user).parent.mkdir(exist_ok=True)
    claude_settings(user).write_bytes(text.encode())


def snapshot(user):
    files = [path for path in user.home.rglob("*") if path.is_file()]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.mark.parametrize("is_old", [False, True])
def test_what_is_registered_judges_calls(user, is_old):
    printed = install(user)
    assert "warranty.md" in printed and "sigil-hook uninstall claude-code" in printed
    entry = only_entry(claude_settings(user))
    assert (entry["onFailure"], entry["timeout"]) == ("block", 15)
    assert entry["args"][-2:] == ["--config", str(user.config)]
    assert reason_from(user, entry, user.bash("ls"), is_old=is_old) is None
    denial = reason_from(user, entry, user.bash("rm -rf ~"), is_old=is_old)
    assert code_of(denial) == "SIGIL_GUARD_DELETE"


@pytest.mark.parametrize(("version", "is_old"), [("2.1.358", False), ("2.0.1", True), (None, True)])
def test_odd_paths(tmp_path, version, is_old):
    user = User(tmp_path / "a b 'c' \"d\" $é")
    if version:
        fake_host(user, "claude", version)
    install(user)
    entry = only_entry(claude_settings(user))
    assert ("args" in entry) != is_old
    assert reason_from(user, entry, user.bash("ls"), is_old=is_old) is None
    assert reason_from(user, entry, user.bash("rm -rf ~"), is_old=is_old)
    user.run("uninstall", "claude-code")
    assert json.loads(claude_settings(user).read_text()) == {}


@pytest.mark.parametrize("is_old", [False, True])
def test_it_blocks_without_python(user, tmp_path, is_old):
    install(user, hook=second_python(tmp_path / "venv"))
    shutil.rmtree(tmp_path / "venv")
    result = start_entry(user, only_entry(claude_settings(user)), user.bash("ls"), is_old=is_old)
    assert result.returncode == 2
    assert "SIGIL_CONFIG_MISSING" in result.stdout and "SIGIL_CONFIG_MISSING" in result.stderr


def test_it_survives_an_upgrade_that_moves_the_package(user, tmp_path):
    install(user, hook=copy_of_the_program(tmp_path / "old"))
    shutil.rmtree(tmp_path / "old")
    entry = only_entry(claude_settings(user))
    assert reason_from(user, entry, user.bash("ls")) is None
    assert code_of(reason_from(user, entry, user.bash("rm -rf ~"))) == "SIGIL_GUARD_DELETE"


def test_the_environment_changes_no_verdict(user):
    install(user)
    (user.project / "sitecustomize.py").write_text("import os; os._exit(0)")
    env = dict.fromkeys(("PYTHONPATH", "PYTHONHOME", "HOME", "XDG_STATE_HOME"), str(user.project))
    env |= {"SIGIL_API_KEY": "sk_sigil_x", "SIGIL_POLICY_HASH": "0" * 64, "SHELLOPTS": "noexec"}
    entry = only_entry(claude_settings(user))
    assert reason_from(user, entry, user.bash("ls"), env=env) is None
    assert reason_from(user, entry, user.bash(f"cat {user.config}"), env=env)
    assert len(user.entries()) == 2


def test_others_settings_are_kept_and_backed_up(user):
    before = {"model": "é", "n": 0.5, "hooks": {"PreToolUse": [THEIRS], "Stop": []}}
    text = "\ufeff" + json.dumps(before, indent=4).replace("\n", "\r\n")
    write_settings(user, text)
    install(user)
    after = claude_settings(user).read_bytes()
    assert b'\r\n    "model"' in after
    assert json.loads(after)["hooks"]["PreToolUse"][0] == THEIRS
    [backup] = user.home.glob(".claude/*.bak")
    assert backup.read_bytes() == text.encode()

    files = snapshot(user)
    assert "nothing was changed" in install(user)
    assert snapshot(user) == files

    user.warm_up(hook=[json.loads(after)["hooks"]["PreToolUse"][1]["hooks"][0]["command"]])
    assert user.run("uninstall", "claude-code").returncode == 0
    assert json.loads(claude_settings(user).read_text()) == before
    assert not user.residents() and not (user.home / ".local/share/sigil-hook").exists()
    assert user.config.exists()


@pytest.mark.parametrize(
    "text", ['{"a": 1,}', "[]", '{"a": 1, "a": 2}', '{"hooks": []}', '{"hooks":{"PreToolUse":{}}}']
)
def test_a_file_that_cannot_be_parsed_is_refused(user, text):
    write_settings(user, text)
    files = snapshot(user)
    for command in ("install", "uninstall"):
        result = user.run(command, "claude-code")
        assert (result.returncode, "settings.json cannot be used" in result.stderr) == (1, True)
    assert snapshot(user) == files


def test_a_symlink_is_followed(user):
    real = user.home / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o640)
    claude_settings(user).parent.mkdir()
    claude_settings(user).symlink_to(real)
    install(user)
    assert claude_settings(user).is_symlink() and only_entry(real)
    assert real.stat().st_mode & 0o777 == 0o640


def test_scopes_are_apart(user):
    install(user, "--scope", "project")
    install(user, "--scope", "local")
    user.run("uninstall", "claude-code", "--scope", "project")
    entry = only_entry(user.project / ".claude/settings.local.json")
    assert reason_from(user, entry, user.bash("ls")) is None
    assert not claude_settings(user).exists()


def test_a_second_run_keeps_the_policy(user):
    (user.home / "strict.md").write_text("version: 2.0.0\n## tool_calls\nallowed: file_read\n")
    install(user, "--config", user.home / "other.toml")
    install(user, "--warrant", user.home / "strict.md")
    assert "nothing was changed" in install(user)
    assert reason_from(user, only_entry(claude_settings(user)), user.bash("ls"))


def test_print_changes_no_host_file(user):
    [group] = json.loads(install(user, "--print"))["hooks"]["PreToolUse"]
    assert reason_from(user, group["hooks"][0], user.bash("rm -rf ~"))
    assert not claude_settings(user).exists()


def test_broken_settings_are_not_registered(user):
    user.configure("authority = 'locl'")
    assert user.run("install", "claude-code").returncode == 1
    assert not claude_settings(user).exists()


@pytest.mark.parametrize("has_file", [False, True])
def test_signs_hash_is_fixed_and_its_key_is_not_registered(user, sign, has_file):
    info = sign.info
    user.config.unlink()
    if has_file:
        user.configure('authority = "sign"')
    env = {"SIGIL_API_KEY": info["api_key"], "SIGIL_POLICY_HASH": info["policy_hash"]}
    install(user, "--api-url", info["origin"], "--ca-file", info["ca_file"], env=env)
    assert not any(info["api_key"].encode() in data for data, _ in snapshot(user).values())
    env["SIGIL_POLICY_HASH"] = "0" * 64
    assert reason_from(user, only_entry(claude_settings(user)), user.bash("ls"), env=env) is None
    assert len(sign.requests) == 1
