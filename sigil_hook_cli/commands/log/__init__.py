from sigil_hook_cli.commands.log import prune, replay, reset, verify_chain
from sigil_hook_cli.commands.log.show import command, show

for subcommand in (show, verify_chain.command, replay.command, prune.command, reset.command):
    command.add_command(subcommand)

__all__ = ["command"]
