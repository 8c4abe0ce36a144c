"""OpenClaw and Hermes take seconds to start, so each run makes many calls."""

import shlex
import shutil

import pytest

from sigil_hook_cli.calls.manifest import load_manifest
from tests.real_hosts.agents import Codex, Hermes, OpenClaw, call
from tests.real_hosts.hosts import run_host
from tests.support.registered import second_python

WARRANT = """version: 2.0.0
## tool_calls
allowed: bash, file_read, file_write, agent_spawn
bash.blocked_commands: touch blocked
file_write.blocked_paths: {project}/locked/
"""
COMMAND, PATH = "SIGIL_POLICY_VIOLATION_BLOCKED_COMMAND", "SIGIL_POLICY_VIOLATION_BLOCKED_PATH"
AGENTS = pytest.mark.parametrize("kind", [Codex, Hermes, OpenClaw], ids=lambda kind: kind.name)


@pytest.fixture(autouse=True)
def policy(user):
    user.use_warrant(WARRANT.format(project=user.project))
    (user.project / "locked/inner").mkdir(parents=True)
    (user.project / "link").symlink_to("locked/inner")


def ready(kind, user, **options):
    agent = kind(user)
    agent.install(**options)
    agent.approve()
    return agent


def made(user):
    files = (path for path in user.project.rglob("*") if path.is_file())
    names = {str(path.relative_to(user.project)) for path in files}
    return {name for name in names if not name.startswith(".")}


def other_ways_in(agent):
    """Calls that this host would turn into a write under locked/."""
    project = agent.user.project
    if agent.name == "codex":
        return [
            agent.patch("*** Add File: a", "  *** Add File: locked/a"),
            agent.patch("*** Add File: ~/../locked/a"),
            agent.patch("*** Add File:  /../locked/a"),
        ]
    paths = ["locked/a", "link/../a"]
    if agent.name == "openclaw":
        paths += ["@locked/a", f"file://{project}/l%6Fcked/a"]
        writes = [call("write", {"path": path, "content": "x"}) for path in paths]
        return [*writes, agent.patch("*** Add File: @locked/a")]
    writes = [call("write_file", {"path": path, "content": "x"}) for path in paths]
    return [*writes, agent.patch("***Add File:locked/a")]


def test_a_patch_is_judged_wherever_it_stands_in_a_command(user):
    agent = ready(Codex, user)
    patch = f"apply_patch <<'EOF'\n{agent.patch('*** Add File: a')['input']}\nEOF"
    commands = [f"cd locked && {patch}", f"true; cd locked; {patch}\ntrue", patch]
    *denied, last = agent.drive(*map(agent.shell, commands))
    assert [text for text in denied if "SIGIL_GUARD_BLOCKED_PATH" not in text] == []
    assert made(user) == {"a"}, last


@AGENTS
def test_allowed_calls_run_and_denied_ones_do_not(user, kind):
    agent = ready(kind, user)
    _, _, blocked, *patches = agent.drive(
        agent.shell("touch allowed"),
        agent.patch("*** Add File: patched"),
        agent.shell("touch blocked"),
        agent.patch("*** Add File: first", "*** Add File: locked/second"),
        *other_ways_in(agent),
    )
    assert made(user) == {"allowed", "patched"}
    assert COMMAND in blocked
    assert [text for text in patches if PATH not in text] == []
    doctor = user.run("doctor", agent.name)
    assert doctor.returncode == 0 and "The host last called" in doctor.stdout, doctor.stdout


@AGENTS
@pytest.mark.parametrize("fault", ["settings", "python"])
def test_nothing_runs_after_a_fault(user, tmp_path, kind, fault):
    agent = ready(kind, user, hook=second_python(tmp_path / "venv"))
    if fault == "python":
        shutil.rmtree(tmp_path / "venv")
    else:
        user.configure("authority = ")
    [text] = agent.drive(agent.shell("touch after"))
    assert made(user) == set()
    assert {"python": "SIGIL_CONFIG_MISSING", "settings": "SIGIL_CONFIG_INVALID"}[fault] in text


@pytest.mark.parametrize("kind", [Codex, Hermes], ids=lambda kind: kind.name)
def test_doctor_fails_while_the_host_skips_the_hook(user, kind):
    agent = kind(user)
    agent.install()
    agent.drive(agent.shell("touch blocked"))
    assert made(user) == {"blocked"}
    result = user.run("doctor")
    assert result.returncode == 1 and "Until then" in result.stdout


def test_calls_made_from_codexs_code_mode_are_judged(user):
    agent = ready(Codex, user)
    agent.model = "gpt-6.3-astra"
    every_tool = """for (const {name} of ALL_TOOLS) {
        try { await tools[name]({}) } catch (error) { text(String(error)) }
    }"""
    touch = 'await tools.exec_command({{cmd: "touch {}"}})'.format
    scripts = [touch("allowed"), touch("blocked"), every_tool]
    _, blocked, others = agent.drive(*(call("exec", script) for script in scripts))
    assert made(user) == {"allowed"} and COMMAND in blocked
    assert "SIGIL_INPUT_MALFORMED" in others and "UNCLASSIFIED" not in others


def test_openclaw_judges_the_tool_inside_tool_call(user):
    agent = ready(OpenClaw, user)
    inner = {"id": "web_fetch", "args": {"url": "http://127.0.0.1:1/"}}
    [text] = agent.drive(call("tool_call", inner))
    assert "SIGIL_POLICY_VIOLATION" in text


def test_every_tool_of_hermes_is_in_the_manifest(user):
    code = "import model_tools as m; print('TOOLS', *m.get_all_tool_names())"
    output = run_host(user, [Hermes.program.with_name("python"), "-c", code])
    names = set(shlex.split(output.partition("TOOLS")[2].splitlines()[0]))
    assert "terminal" in names and names - load_manifest("hermes").tools.keys() == set()
