"""A host is one folder and a manifest."""

import json
import shutil
import subprocess
import sys

import pytest

from sigil_hook_cli import wire
from sigil_hook_cli.calls.manifest import host_names
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.hosts.answers import answers_of
from sigil_hook_cli.hosts.folders import names_with
from sigil_hook_cli.hosts.payload import payload_format_of
from tests.support.user import ROOT, copy_of_the_program


def test_every_manifest_has_its_folder():
    assert names_with("payload") == names_with("answers") == host_names()


@pytest.mark.parametrize("host", host_names())
def test_a_denial_is_read_back_and_nothing_else_is(host):
    answers = answers_of(host)
    output = answers.deny_output(Denial(Code.CANARY, "Stopped."))
    assert answers.reason_in(json.loads(output)).startswith("SIGIL_CANARY: Stopped.")
    with pytest.raises(ValueError):
        answers.reason_in({"reason": "SIGIL_CANARY: Stopped."})


@pytest.mark.parametrize("host", host_names())
def test_the_launcher_can_deny_with_the_standard_library_alone(host):
    code = f"from sigil_hook_cli.hosts.answers import answers_of; answers_of({host!r})"
    subprocess.run([sys.executable, "-S", "-c", code], cwd=ROOT, check=True)


@pytest.mark.parametrize("host", host_names())
def test_the_launcher_passes_on_the_variable_that_names_the_project(host):
    assert payload_format_of(host).project_variable in (None, *wire.VARIABLES)


def test_a_new_host_needs_no_other_change(user, tmp_path):
    hook = copy_of_the_program(tmp_path)
    hosts = tmp_path / "sigil_hook_cli/hosts"
    (hosts / "new_host").mkdir()
    for source in ("codex/__init__.py", "codex/payload.py", "hermes/answers.py"):
        shutil.copy(hosts / source, hosts / "new_host")
    shutil.copy(tmp_path / "manifests/codex.toml", tmp_path / "manifests/new-host.toml")

    def answer(command):
        return user.run("--host", "new-host", stdin=user.bash(command), hook=hook).stdout

    assert answer("ls") == ""
    assert json.loads(answer("echo sigil-hook-canary"))["reason"].startswith("SIGIL_CANARY")


def test_a_call_loads_no_installer_and_no_other_hosts_payload(user):
    code = (
        "import sys; from sigil_hook_cli import gate; from sigil_hook_cli.core import flags;"
        "gate.gate(sys.stdin.buffer.read(), flags.Invocation.here([])); print(*sys.modules)"
    )
    loaded = user.run(hook=[sys.executable, "-c", code], stdin=user.bash("ls")).stdout.split()
    assert [name for name in loaded if name.endswith(".payload")] == [
        "sigil_hook_cli.hosts.payload",
        "sigil_hook_cli.hosts.claude_code.payload",
    ]
    assert not [name for name in loaded if "registration" in name or "installer" in name]
