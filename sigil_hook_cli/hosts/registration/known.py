"""The hosts that `install` knows."""

from sigil_hook_cli.hosts.registration.claude_code import ClaudeCode
from sigil_hook_cli.hosts.registration.host import Host

HOSTS: dict[str, Host] = {host.name: host for host in (ClaudeCode(),)}
