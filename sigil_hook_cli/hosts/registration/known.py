"""The hosts that `install` knows."""

from sigil_hook_cli.hosts.registration.claude_code import ClaudeCode
from sigil_hook_cli.hosts.registration.codex import Codex
from sigil_hook_cli.hosts.registration.eliza import Eliza
from sigil_hook_cli.hosts.registration.hermes import Hermes
from sigil_hook_cli.hosts.registration.host import Host
from sigil_hook_cli.hosts.registration.openclaw import OpenClaw

HOSTS: dict[str, Host] = {
    host.name: host for host in (ClaudeCode(), Codex(), Hermes(), OpenClaw(), Eliza())
}
