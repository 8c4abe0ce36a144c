import re

import click
from click.shell_completion import get_completion_class

from sigil_hook_cli.commands.main import COMPLETION_VARIABLE, root
from sigil_hook_cli.commands.options import hook_flags


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@hook_flags()
def command(shell: str) -> None:
    """Print the script that completes sigil-hook's commands in a shell.

    \b
    Example:
      eval "$(sigil-hook completion bash)"
      sigil-hook completion fish > ~/.config/fish/completions/sigil-hook.fish
    """
    completer = get_completion_class(shell)
    assert completer is not None
    script = completer(root, {}, "sigil-hook", COMPLETION_VARIABLE).source()
    # With no command we are the hook, so the script has to name this one when it calls back.
    click.echo(re.sub(r" (\$1|sigil-hook)\)", r" \1 completion)", script))
