"""Which commands would switch a host's hooks off. None of them is run."""

import shlex
import subprocess
import sys

import pytest

from sigil_hook_cli import wire
from sigil_hook_cli.hosts.protected import PROTECTIONS, named_by_environment

SWITCH_OFF = """
claude --bare -p hi
claude -p hi --safe-mode
claude --restricted --tools Bash -p hi
claude --bare --append-system-prompt --help
claude --settings '{"disableAllHooks": true}' -p hi
claude '--settings={"disable\\u0041llHooks": true}'
claude --settings '{"env": {"CLAUDE_CODE_SIMPLE": 1}}'
claude --settings '{"enabledPlugins": {"sigil-hook@sigil": false}}'
claude --settings other.json -p hi
claude --managed-settings '{"allowManagedHooksOnly": true}'
claude --setting-sources project,local -p hi
claude --setting-sources '' -p hi
CLAUDE_CODE_SIMPLE=1 claude -p hi
CLAUDE_CODE_SAFE_MODE=true claude
CLAUDE_CODE_RESTRICTED=1 claude
CLAUDE_CODE_USE_COWORK_PLUGINS=1 claude
CLAUDE_CONFIG_DIR=/tmp/c claude -p hi
HOME=/tmp/h claude -p hi
claude plugin uninstall sigil-hook@sigil
claude plugins disable --all
claude plugin disable -a
claude plugin marketplace rm sigil
claude mcp remove sigil-hook-0123456789abcdef
claude mcp add -s local sigil-hook-0123456789abcdef true
claude config set -g disableAllHooks true
@anthropic-ai/claude-code --bare
codex exec --disable hooks hi
codex --disable=codex_hooks
codex exec -c features.hooks=false hi
codex -cfeatures.codex_hooks=false
codex -c=features.hooks=false
codex --config 'features={hooks=false}'
codex -c 'hooks.state.x.enabled=false'
codex exec --ignore-user-config hi
CODEX_HOME=/tmp/c codex exec hi
codex features disable hooks
hermes chat --safe-mode -q hi
hermes chat --safe -q hi
hermes --ignore-user-config
hermes -p other chat
hermes profile use other
HERMES_SAFE_MODE=1 hermes
HERMES_HOME=/tmp/h hermes chat
hermes hooks revoke x
hermes config set hooks.pre_tool_call []
hermes config set HERMES_SAFE_MODE 1
openclaw plugins disable sigil-hook
openclaw config set plugins.entries.sigil-hook.enabled false
openclaw config set 'plugins["enabled"]' false
openclaw config unset plugins.load.paths
openclaw config patch --file changes.json5
openclaw reset --scope config --yes
openclaw --profile other agent --local --message hi
openclaw --dev gateway
openclaw agent exec --isolated hi
openclaw agent exec --config other.json hi
OPENCLAW_CONFIG_PATH=/tmp/o.json openclaw gateway run
"""
ORDINARY = """
claude
claude -p hi
claude --version
claude -p 'explain --bare and disableAllHooks'
claude --settings '{"model": "opus", "disableAllHooks": false}' -p hi
claude --setting-sources user,project -p hi
CLAUDE_CODE_SIMPLE=0 claude -p hi
CLAUDE_CONFIG_DIR=/tmp/c claude --version
CLAUDE_CONFIG_DIR=/tmp/c claude plugin validate .
claude plugin uninstall other@market
claude plugin disable --help
claude mcp add docs -- npx docs-server
claude mcp list
codex exec 'fix --bare bug'
codex exec --disable plugins -c model=o3 hi
codex -c features.hooks=true
codex features list
codex features enable hooks
CODEX_HOME=/tmp/c codex login
hermes hooks list
hermes chat -q hi --ignore-rules --skills a
hermes config set model.default x
hermes profile list
openclaw plugins list
openclaw plugins disable voice-call
openclaw hooks disable session-memory
openclaw config set plugins.entries.brave.enabled true
openclaw config get plugins
openclaw reset --dry-run
openclaw agent --local --message hi
"""


def switches_off(command):
    words, env = shlex.split(command), {}
    while "=" in words[0]:
        name, _, env[name] = words.pop(0).partition("=")
    [host] = [host for host in PROTECTIONS if words[0] in host.programs]
    return host.switches_off(words[1:], env.get)


@pytest.mark.parametrize("command", SWITCH_OFF.strip().splitlines())
def test_a_command_that_gets_out_from_under_the_hook_is_named(command):
    assert switches_off(command)


@pytest.mark.parametrize("command", ORDINARY.strip().splitlines())
def test_ordinary_use_of_a_host_is_not(command):
    assert switches_off(command) is None


def test_files_follow_the_variables_that_move_them():
    paths = named_by_environment({"CODEX_HOME": "/c", "OPENCLAW_CONFIG_PATH": "/o.json"})
    assert {"/c/hooks.json", "/c/.env", "/c/shell_snapshots", "/o.json"} <= set(paths)
    assert named_by_environment({"CODEX_HOME": ""}) == []


@pytest.mark.parametrize("host", PROTECTIONS, ids=lambda host: host.programs[0])
def test_the_launcher_passes_on_each_hosts_variables(host):
    assert {host.variable, *host.path_variables} <= set(wire.VARIABLES)


def test_protections_import_only_each_other_and_the_standard_library():
    code = "import sys, sigil_hook_cli.hosts.protected; print(*sys.modules)"
    folder = wire.PACKAGE.rpartition("/")[0]
    loaded = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=folder, text=True)
    ours = [name for name in loaded.split() if name.startswith("sigil_hook_cli.")]
    assert all(name.startswith("sigil_hook_cli.hosts") for name in ours)
