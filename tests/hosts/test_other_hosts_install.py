"""`install`, `uninstall` and `doctor` for Codex, Hermes, OpenClaw and ELIZA."""

import json
import shlex

import pytest
from ruamel.yaml import YAML

FILES = {
    "codex": ".codex/hooks.json",
    "hermes": ".hermes/config.yaml",
    "openclaw": ".openclaw/openclaw.json",
}
THEIR_GROUP = {"hooks": [{"type": "command", "command": "lint"}]}
THEIR_PLUGINS = {"allow": ["x"], "load": {"paths": ["/x"]}, "entries": {"x": {"enabled": True}}}
THEIRS = {
    "codex": json.dumps({"hooks": {"PreToolUse": [THEIR_GROUP]}}, indent=4) + "\n",
    "openclaw": json.dumps({"plugins": THEIR_PLUGINS}, indent=2) + "\n",
    "hermes": """# Mine.
model:
    default: "a"  # quoted
    key: null
hooks:
    pre_tool_call:
    - command: lint
      timeout: 5

# About the next key.
verbose: yes
""",
}


def store(user, host, text):
    path = user.home / FILES[host]
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def succeed(user, *arguments, **options):
    result = user.run(*arguments, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def doctor_fails(user, **options):
    result = user.run("doctor", **options)
    assert result.returncode == 1, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("host", FILES)
def test_install_twice_then_uninstall_leaves_the_file_as_it_was(user, host):
    path = store(user, host, THEIRS[host])
    assert "To do:" in succeed(user, "install", host)
    installed = path.read_text()
    assert f"sigil-hook-{host}-" in installed
    assert "nothing was changed" in succeed(user, "install", host)
    assert path.read_text() == installed
    succeed(user, "uninstall", host)
    assert path.read_text() == THEIRS[host]
    assert not (user.home / ".local/share/sigil-hook").exists()


@pytest.mark.parametrize("before", ["", "# Only a comment.\n", "hooks: {}\n# Last.\n", "hooks:\n"])
def test_yaml_comments_outlive_our_entry(user, before):
    path = store(user, "hermes", before)
    succeed(user, "install", "hermes")
    assert "  - command: " in path.read_text()
    path.write_text(path.read_text() + "# Added later.\nlater: 1\n")
    succeed(user, "uninstall", "hermes")
    comments = [line for line in before.splitlines() if line.startswith("#")]
    assert path.read_text().splitlines() == [*comments, "# Added later.", "later: 1"]


@pytest.mark.parametrize(
    ("host", "text"),
    [
        ("codex", '{"hooks": '),
        ("codex", '{"hooks": {"PreToolUse": {}}}'),
        ("hermes", "api_key: planted\napi_key: planted\n"),
        ("hermes", "api_key: [planted\n"),
        ("hermes", "- a list\n"),
        ("hermes", "hooks:\n  pre_tool_call: text\n"),
        ("openclaw", "{plugins: "),
        ("openclaw", "{\n  // mine\n  gateway: {port: 1,},\n}"),
        ("openclaw", '{"plugins": {"$include": "plugins.json"}}'),
    ],
)
def test_a_file_that_cannot_be_rewritten_is_left_alone(user, host, text):
    path = store(user, host, text)
    result = user.run("install", host)
    assert result.returncode != 0 and str(path) in result.stderr
    assert "planted" not in result.stderr and "Traceback" not in result.stderr
    assert path.read_text() == text and not user.config.exists()


@pytest.mark.parametrize("host", ["hermes", "openclaw", "eliza"])
def test_doctor_passes_in_a_home_with_an_odd_name(user, host):
    home = user.home / "it's a #home: $x é"
    home.mkdir()
    user.env |= {"HOME": str(home), "HERMES_ACCEPT_HOOKS": "1"}
    succeed(user, "install", host)
    assert "denied the canary" in succeed(user, "doctor")
    succeed(user, "uninstall", host)
    assert "No host is set" in doctor_fails(user)


@pytest.mark.parametrize(
    ("host", "variable", "file"),
    [
        ("codex", "CODEX_HOME", "hooks.json"),
        ("hermes", "HERMES_HOME", "config.yaml"),
        ("openclaw", "OPENCLAW_STATE_DIR", "openclaw.json"),
    ],
)
def test_the_hosts_own_variable_moves_the_file(user, host, variable, file):
    succeed(user, "install", host, env={variable: str(user.home / "elsewhere")})
    assert (user.home / "elsewhere" / file).exists() and not (user.home / FILES[host]).exists()


def test_hermes_is_installed_in_its_active_profile(user):
    store(user, "hermes", "").with_name("active_profile").write_text("work\n")
    succeed(user, "install", "hermes")
    assert "sigil-hook" in (user.home / ".hermes/profiles/work/config.yaml").read_text()


def test_what_is_printed_for_openclaw_works_in_a_json5_file(user):
    printed = json.loads(user.run("install", "openclaw", "--print").stdout)
    [folder] = printed["plugins"]["load"]["paths"]
    assert not (user.home / FILES["openclaw"]).exists()
    text = (
        f"{{ // it's mine\n url: 'http://a', /* b */ plugins: {{load: {{paths: ['{folder}',]}}}}}}"
    )
    store(user, "openclaw", text)
    succeed(user, "doctor")


def test_doctor_wants_hermess_consent_and_no_safe_mode(user):
    succeed(user, "install", "hermes")
    assert "no consent" in doctor_fails(user)
    path = user.home / FILES["hermes"]
    [entry] = YAML().load(path)["hooks"]["pre_tool_call"]
    assert shlex.split(entry["command"])[1:3] == ["--host", "hermes"] and entry["fail_closed"]
    approvals = [{"event": "pre_tool_call", "command": entry["command"]}]
    path.with_name("shell-hooks-allowlist.json").write_text(json.dumps({"approvals": approvals}))
    succeed(user, "doctor")
    path.with_name(".env").write_text("HERMES_SAFE_MODE=1\n")
    assert "HERMES_SAFE_MODE" in doctor_fails(user)


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("", "does not trust"),
        ('[hooks.state."KEY"]\ntrusted_hash = "sha256:00"', "does not trust"),
        ('[hooks.state."KEY"]\nenabled = false', "is disabled"),
        ("[features]\nhooks = false", "switches hooks off"),
        ("[features", "cannot be used"),
    ],
)
def test_doctor_says_why_codex_would_skip_the_hook(user, config, expected):
    path = store(user, "codex", THEIRS["codex"])
    path.with_name("config.toml").write_text(config.replace("KEY", f"{path}:pre_tool_use:1:0"))
    succeed(user, "install", "codex")
    report = doctor_fails(user)
    assert expected in report and "denied the canary" in report


@pytest.mark.parametrize(
    "change",
    [
        {"enabled": False},
        {"allow": ["other"]},
        {"deny": ["sigil-hook"]},
        {"entries": {"sigil-hook": {"enabled": False}}},
    ],
)
def test_doctor_says_why_openclaw_would_skip_the_plugin(user, change):
    succeed(user, "install", "openclaw")
    plugins = json.loads((user.home / FILES["openclaw"]).read_text())["plugins"]
    store(user, "openclaw", json.dumps({"plugins": plugins | change}))
    assert f"plugins.{next(iter(change))}" in doctor_fails(user)


@pytest.mark.parametrize("host", ["openclaw", "eliza"])
def test_doctor_sees_changed_javascript(user, host):
    succeed(user, "install", host)
    [module] = user.home.glob(".local/share/sigil-hook/*/index.mjs")
    module.write_text("export default {};")
    assert "missing, changed" in doctor_fails(user)
    succeed(user, "install", host)
    succeed(user, "doctor")
