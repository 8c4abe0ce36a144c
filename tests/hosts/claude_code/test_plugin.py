import json
import shutil
import zipfile

from tests.support.registered import only_entry, reason_from, second_python, start_entry
from tests.support.user import HOOK, code_of


def write_plugin(user, *flags, **options):
    folder = user.home / "plugin"
    result = user.run("plugin", folder, *flags, **options)
    assert result.returncode == 0, result.stderr
    user.env["CLAUDE_PLUGIN_ROOT"] = str(folder)
    text = json.dumps(only_entry(folder / "hooks/hooks.json"))
    return json.loads(text.replace("${CLAUDE_PLUGIN_ROOT}", str(folder)))


def test_an_unset_key_never_lands_on_the_local_authority(user, sign):
    entry = write_plugin(user, "--host", "cowork", "--zip")
    user.configure('authority = "local"')
    key = {"CLAUDE_PLUGIN_OPTION_SIGIL_API_KEY": sign.info["api_key"]}
    for is_old in (False, True):
        denial = reason_from(user, entry, user.bash("ls"), is_old=is_old)
        assert code_of(denial) == "SIGIL_CONFIG_MISSING"
        assert reason_from(user, entry, user.bash("ls"), is_old=is_old, env=key) is None
    assert sign.requests[0]["framework"] == "cowork"
    with zipfile.ZipFile(user.home / "plugin.zip") as archive:
        assert archive.getinfo("scripts/hook").external_attr >> 16 & 0o111
        assert not any(b"sk_sigil" in archive.read(name) for name in archive.namelist())


def test_a_sign_flag_chooses_sign(user):
    user.configure('authority = "local"')
    assert "sign" in write_plugin(user, "--policy-hash", "a" * 64)["args"]
    assert user.run("plugin", user.home / "other", "--authority", "sign").returncode == 1


def test_the_executable_is_never_taken_from_path(user, tmp_path):
    entry = write_plugin(user, hook=second_python(tmp_path / "venv"))
    shutil.rmtree(tmp_path / "venv")
    (user.project / "sigil-hook").symlink_to(shutil.which("true"))
    (user.project / "sitecustomize.py").write_text("import os; os._exit(0)")
    env = dict.fromkeys(("PATH", "PYTHONPATH"), str(user.project))
    result = start_entry(user, entry, user.bash("ls"), env=env)
    assert (result.returncode, "pipx install" in result.stdout) == (2, True)

    (user.home / ".local/bin").mkdir(parents=True)
    (user.home / ".local/bin/sigil-hook").symlink_to(HOOK)
    assert reason_from(user, entry, user.bash("ls"), env=env) is None
    assert reason_from(user, entry, user.bash("rm -rf ~"), env=env)


def test_a_warrant_travels_with_it_and_changes_its_version(user):
    versions = set()
    for word in ("first", "second"):
        warrant = f"version: 2.0.0\n## tool_calls\nallowed: bash\nbash.blocked_commands: {word}\n"
        (user.project / "w.md").write_text(warrant)
        entry = write_plugin(user, "--warrant", "w.md")
        assert reason_from(user, entry, user.bash(f"echo {word}"))
        manifest = user.home / "plugin/.claude-plugin/plugin.json"
        versions.add(json.loads(manifest.read_text())["version"])
    assert len(versions) == 2
    denial = reason_from(user, entry, user.bash("echo > ~/plugin/warranty.md"))
    assert code_of(denial).startswith("SIGIL_GUARD_SELF")


def test_somebody_elses_folder_is_left_alone(user):
    (user.project / "README.md").write_text("mine")
    assert user.run("plugin", user.project).returncode == 1
    assert (user.project / "README.md").read_text() == "mine"


def test_a_new_hash_changes_nothing_else(user):
    origin = "https://staging.example.com"
    first = write_plugin(
        user, "--host=cowork", f"--api-url={origin}", "--policy-hash", "a" * 64, "--zip"
    )
    assert write_plugin(user, "--policy-hash", "b" * 64)["args"] == [*first["args"][:-1], "b" * 64]
    assert "b" * 64 in zipfile.Path(user.home / "plugin.zip", "hooks/hooks.json").read_text()
