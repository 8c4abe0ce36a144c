import json
import re
import shutil
from pathlib import Path

import pytest

from tests.real_hosts.agents import NODE
from tests.real_hosts.hosts import HOSTS, run_host
from tests.support.registered import second_python

CORE = HOSTS / "eliza/node_modules/@elizaos/core/dist/node/index.node.js"
WARRANT = "version: 2.0.0\n## tool_calls\nallowed: bash\nbash.blocked_commands: touch blocked\n"


@pytest.fixture
def drive(user, tmp_path):
    user.use_warrant(WARRANT)
    installed = user.run("install", "eliza", hook=second_python(tmp_path / "venv"))
    wrapper = re.search(r'from "(.*)";', installed.stdout + installed.stderr)[1]

    def run(*commands):
        agent = Path(__file__).with_name("eliza_agent.mjs")
        run_host(user, [NODE / "node", agent, CORE, wrapper, *commands])
        return json.loads((user.home / "results.json").read_text())

    return run


def test_an_allowed_action_runs_and_a_denied_one_does_not(user, drive):
    allowed, blocked = drive("touch allowed", "touch blocked")
    assert [path.name for path in user.project.glob("[!.]*")] == ["allowed"]
    assert (allowed["success"], blocked["success"]) == (True, False)
    assert blocked["text"].startswith("SIGIL_POLICY_VIOLATION_BLOCKED_COMMAND")


@pytest.mark.parametrize("fault", ["settings", "python"])
def test_nothing_runs_after_a_fault(user, drive, tmp_path, fault):
    if fault == "python":
        shutil.rmtree(tmp_path / "venv")
    else:
        user.configure("authority = ")
    [result] = drive("touch after")
    assert not (user.project / "after").exists() and result["text"].startswith("SIGIL_CONFIG_")
