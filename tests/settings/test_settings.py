import pytest

LOCAL = 'authority = "local"\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs authority"),
        ("authority = ", "Invalid value"),
        ('authority = "remote"', '"local" or "sign"'),
        (LOCAL + "residnt = true", "did you mean resident"),
        (LOCAL + "resident = 1", "must be true or false"),
        (LOCAL + "[sign]\napi_ky = 'x'", "sign.api_ky"),
        (LOCAL + "[tools]\nBash = 'excluded'", "governs it"),
        (LOCAL + "[tools]\nmcp__a__b = 'excluded'", "cannot be excluded"),
        (LOCAL + "[tools]\nNew = 'magic'", "no class"),
        (LOCAL + "[local]\nwarrant = 'gone.md'", "gone.md cannot be read"),
    ],
)
def test_bad_settings_deny_with_the_cause_but_the_agent_can_still_speak(user, text, cause):
    user.configure(text)
    assert cause in user.decide(user.bash("ls")).outcome.message
    assert user.code(user.payload("AskUserQuestion", {})) is None


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--config", "gone.toml"], "gone.toml is missing"),
        (["--config", "."], "cannot be read"),
        (["--nonsense"], "unknown flag"),
        (["--warrant"], "needs a value"),
        (["--agent-id", "--help"], "needs a value"),
        (["--authority", "sk_sigil_live_1"], '"sk_sigil_000000"'),
        (["--authority", "sign", "--warrant", "w.md"], "would be ignored"),
        (["--no-guard=no"], "takes no value"),
        (["--timeout-ms", "soon"], "whole number"),
        (["--host", "../cowork"], "There is no host"),
    ],
)
def test_a_bad_flag_is_a_deny_object(user, flags, cause):
    assert cause in user.hook(user.bash("ls"), *flags)


def test_a_file_as_windows_saves_it(user):
    user.configure("")
    user.config.write_bytes('# café\r\nauthority = "local"\r\n'.encode("utf-8-sig"))
    assert user.code(user.bash("ls")) is None
    user.config.write_bytes(LOCAL.encode("utf-16"))
    assert "UTF-8" in user.decide(user.bash("ls")).outcome.message


@pytest.mark.parametrize(
    ("flags", "env"),
    [
        ([], {"SIGIL_API_KEY": "k"}),
        ([], {"CLAUDE_PLUGIN_OPTION_SIGIL_API_KEY": "k"}),
        ([], {"SIGIL_POLICY_HASH": "a" * 64}),
        (["--api-url", "https://localhost:1"], {}),
        (["--host", "cowork"], {}),
    ],
)
def test_half_a_credential_never_lands_on_the_local_authority(user, flags, env):
    assert user.code(user.bash("ls"), *flags, env=env) == "SIGIL_CONFIG_MISSING"


def test_the_environment_cannot_move_a_call(user, sign):
    hostile = {"SIGIL_API_KEY": "k", "SIGIL_POLICY_HASH": "0" * 64, "SSL_CERT_FILE": "/dev/null"}
    assert user.hook(user.bash("ls"), env=hostile | {"HTTPS_PROXY": sign.info["origin"]}) is None
    assert "--api-url" in user.hook(user.bash("ls"), env={"SIGIL_API_URL": "https://localhost:1"})
    assert len(sign.requests) == 1


def test_tools_can_be_classified(user):
    user.use_warrant(
        "## tool_calls\nallowed: bash, file_write, newtool\nbash.blocked_commands: halt\n"
        "file_write.blocked_paths: /etc\n",
        '[tools]\nQuiet = "excluded"\nNewTool = "governed"\nmcp__fs__put = "write"\n'
        'mcp__box__run = { class = "Bash", command = "cmd" }\n',
    )
    assert user.code(user.payload("Quiet", {})) is None
    assert user.code(user.payload("NewTool", {})) is None
    assert user.code(user.payload("mcp__box__run", {"cmd": "ls"})) is None
    assert user.code(user.payload("mcp__box__run", {"cmd": "halt", "command": "ls"}))
    assert user.code(user.payload("mcp__fs__put", {"path": "a"})) is None
    assert user.code(user.payload("mcp__fs__put", {"path": "/etc/a"}))
    assert user.code(user.payload("mcp__fs__put", {"path": "/etc/a", "file_path": "a"}))
