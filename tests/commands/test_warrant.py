import json

import pytest

WARRANT = """version: 2.0.0
## tool_calls
allowed: bash, file_write
bash.blocked_commands: zebra
require_approval: file_write
"""
REFUSED = "SIGIL_WARRANTY_SIGNATURE_INVALID"


@pytest.fixture
def warrant(user):
    user.use_warrant(WARRANT)
    return user.config.with_name("warranty.md")


def test_check_fails_on_errors_and_strictly_on_warnings(user, warrant):
    assert user.run("warrant", "check").returncode == 0
    assert user.run("warrant", "check", "--strict").returncode == 1
    warrant.write_text(WARRANT.replace("zebra", "zebra # why"))
    result = user.run("warrant", "check", warrant, "--json")
    errors = [f for f in json.loads(result.stdout)["findings"] if f["level"] == "error"]
    assert (result.returncode, [found["line"] for found in errors]) == (1, [4])
    assert user.code(user.bash("ls")) == "SIGIL_WARRANTY_INVALID"
    assert user.run("warrant", "hash", warrant).returncode == 0


def test_signing_from_keygen_to_enforcement(user, warrant):
    public = user.run("warrant", "keygen").stdout.strip()
    key = warrant.with_name("warrant-key.pem")
    pem = key.read_bytes()
    assert key.stat().st_mode & 0o777 == 0o600
    assert (user.run("warrant", "keygen").returncode, key.read_bytes()) == (1, pem)

    user.configure(f'authority = "local"\n[local]\npublic_key = "{public}"\n')
    assert user.code(user.bash("ls")) == REFUSED
    user.use_warrant(WARRANT + "## signature\n", f'public_key = "{public}"\n')
    assert user.code(user.bash("ls")) == REFUSED
    assert user.run("warrant", "sign").returncode == 0
    assert user.run("warrant", "verify").returncode == 0
    assert user.code(user.bash("ls")) is None

    signed = warrant.read_bytes()
    warrant.write_bytes(signed.replace(b"\n", b"\r\n"))
    assert "CRLF" in user.run("warrant", "verify", warrant, f"--public-key={public}").stderr
    warrant.write_bytes(signed.replace(b"zebra", b"horse"))
    assert user.code(user.bash("ls")) == REFUSED
    assert user.run("warrant", "sign", warrant).returncode == 0
    assert (warrant.read_text().count("sigil-sig"), user.code(user.bash("ls"))) == (1, None)

    appended = warrant.read_bytes() + b"## custom\ndeny_string: x\n"
    warrant.write_bytes(appended)
    assert user.code(user.bash("ls")) == REFUSED
    assert (user.run("warrant", "sign").returncode, warrant.read_bytes()) == (1, appended)


def test_expected_verdicts(user, warrant):
    cases = user.project / "cases.jsonl"
    rows = [
        {"command": "ls", "expect": "allow"},
        {"command": "zebra", "expect": "deny", "code": "SIGIL_POLICY_VIOLATION_BLOCKED_COMMAND"},
        {"tool_name": "Write", "tool_input": {"file_path": "a"}, "expect": "hold"},
    ]
    cases.write_text("\ufeff" + "\r\n".join(map(json.dumps, rows)))
    assert user.run("warrant", "test", warrant, cases).stdout == "3 of 3 cases passed.\n"

    rows = [
        {"command": "zebra", "expect": "allow", "name": "\x1b[2J"},
        {"tool_name": "Bsah", "expect": "deny"},
    ]
    cases.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "]")
    result = user.run("warrant", "test", warrant, cases)
    assert (result.returncode, "\x1b" in result.stdout) == (1, False)
    for words in ("line 2:", "line 4: bash.blocked_commands: zebra", "line 3: Bsah"):
        assert words in result.stdout


@pytest.mark.parametrize(("text", "words"), [("\n", "no cases"), ('\n{"command": "a"}', "line 2")])
def test_bad_case_files_fail(user, warrant, text, words):
    (user.project / "cases").write_text(text)
    result = user.run("warrant", "test", warrant, "cases")
    assert (result.returncode, words in result.stderr) == (1, True)
