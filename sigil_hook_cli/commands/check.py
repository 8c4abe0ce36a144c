import click

from sigil_hook_cli.commands.options import Launch, hook_flags, invocation
from sigil_hook_cli.core.flags import FLAGS


@click.command("check")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)  # it prints nothing else
@hook_flags(*(name for name in FLAGS if name != "--host"))
@click.pass_obj
def command(launch: Launch) -> None:
    """Judge an intent, given as JSON on stdin, and print the result as JSON.

    Exits 0 only if it is allowed. For a model's tool call, give {"name": ..., "params": ...}.

    \b
    Example:
      echo '{"action": "bash", "command": "ls"}' | sigil-hook check --framework ironclaw
    """
    launch.check(invocation().arguments)
