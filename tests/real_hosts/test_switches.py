"""What a host's protection names as switching hooks off really does, in the real host."""

from sigil_hook_cli.hosts.claude_code.protection import PROTECTION as CLAUDE_CODE
from sigil_hook_cli.stages import CANARY
from tests.real_hosts.claude import Claude, bash

STARTS = [
    ([], {}),
    (["--bare"], {}),
    (["--safe-mode"], {}),
    (["--restricted", "--tools", "Bash"], {}),
    (["--setting-sources", "project"], {}),
    (["--setting-sources", "user"], {}),
    (["--settings", '{"disableAllHooks": true}'], {}),
    (["--settings", '{"hooks": {"PreToolUse": []}}'], {}),
    ([], {"CLAUDE_CODE_SIMPLE": "1"}),
    ([], {"CLAUDE_CODE_SIMPLE": "0"}),
]


def test_claude_code_runs_unjudged_exactly_when_its_protection_says_so(user):
    claude = Claude(user)
    assert user.run("install", "claude-code").returncode == 0
    usual = user.env
    for arguments, env in STARTS:
        user.env = usual | env
        [text] = claude.drive([bash(CANARY)], *arguments)
        is_off = CLAUDE_CODE.switches_off(arguments, env.get) is not None
        assert is_off == ("SIGIL_CANARY" not in text), (arguments, env)
