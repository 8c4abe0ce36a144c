import subprocess

from tests.support.user import HOOK, code_of


def sign_flags(sign):
    names = {"--api-url": "origin", "--policy-hash": "policy_hash", "--ca-file": "ca_file"}
    return [word for flag, key in names.items() for word in (flag, sign.info[key])]


def test_the_warrant_is_editable_and_never_overwritten(user):
    assert user.run("init").returncode == 0
    warrant = user.config.with_name("warranty.md")
    warrant.write_text(warrant.read_text().replace("allowed: bash, ", "allowed: "))
    assert "nothing was changed" in user.run("init").stdout
    assert code_of(user.hook(user.bash("ls"))).startswith("SIGIL_POLICY_VIOLATION")


def test_sign_from_stdin_keeps_the_rest(user, sign):
    user.configure('authority = "local"  # for now\n[tools]\nPanel = "excluded"\n')
    result = user.run("init", *sign_flags(sign), stdin=sign.info["api_key"].encode() + b"\r\n")
    assert result.returncode == 0 and sign.info["api_key"] not in result.stdout
    assert user.config.stat().st_mode & 0o777 == 0o600
    assert "# for now" in user.config.read_text()
    assert user.hook(user.payload("Panel", {})) is None
    assert (user.hook(user.bash("ls")), len(sign.requests)) == (None, 1)


def test_sign_needs_its_policy_hash(user):
    typed = f"{'a' * 64}\n"
    user.env["SIGIL_API_KEY"] = "sk_sigil_from_the_environment"
    process = user.start("init", "--authority", "sign")
    assert b"--policy-hash" in process.communicate(typed.encode())[1]  # a pipe is not asked
    assert not user.config.exists()


def test_a_missing_key_writes_nothing(user):
    result = user.run("init", "--policy-hash", "a" * 64)
    assert (result.returncode, "API key" in result.stderr, user.config.exists()) == (1, True, False)


def test_completion(user):
    script = f"""eval "$({HOOK} completion bash)"; COMP_WORDS=(sigil-hook doc); COMP_CWORD=1
    _sigil_hook_completion {HOOK}; echo "${{COMPREPLY[@]}}" """
    result = subprocess.run(["bash", "-c", script], env=user.env, capture_output=True, text=True)
    assert result.stdout == "doctor\n"
    asked = user.run("digest", stdin=b"0.5", env={"_SIGIL_HOOK_COMPLETE": "bash_source"})
    assert asked.returncode == 1
