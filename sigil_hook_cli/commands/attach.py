import click

from sigil_hook_cli.commands.options import hook_flags, invocation
from sigil_hook_cli.core.flags import FLAGS
from sigil_hook_cli.workers.attached import Attached
from sigil_hook_cli.workers.installed_code import FOR_THE_HOOK, settle_in


@click.command("attach")
@hook_flags(*(name for name in FLAGS if name != "--no-resident"))
def command() -> None:
    """Be the hook as a stdio MCP server, so that no process starts for each call.

    Claude Code runs this itself, once it is registered.

    \b
    Example:
      sigil-hook install claude-code --attached
    """
    worker = Attached(invocation())
    settle_in(*FOR_THE_HOOK)
    worker.serve()
