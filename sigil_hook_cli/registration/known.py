"""The hosts that `install` knows."""

from sigil_hook_cli.registration.claude_code import ClaudeCode
from sigil_hook_cli.registration.codex import Codex
from sigil_hook_cli.registration.eliza import Eliza
from sigil_hook_cli.registration.hermes import Hermes
from sigil_hook_cli.registration.host import Host
from sigil_hook_cli.registration.openclaw import OpenClaw

HOSTS: dict[str, Host] = {
    host.name: host for host in (ClaudeCode(), Codex(), Hermes(), OpenClaw(), Eliza())
}
