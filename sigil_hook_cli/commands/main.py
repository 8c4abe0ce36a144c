"""The command line's root. A command's module is imported only when it is used."""

import importlib
import sys
from collections.abc import Callable

import click

from sigil_hook_cli import __version__
from sigil_hook_cli.commands import COMMANDS
from sigil_hook_cli.commands.options import Launch, inert
from sigil_hook_cli.core.flags import FLAGS
from sigil_hook_cli.core.verdicts import Denial

COMPLETION_VARIABLE = "_SIGIL_HOOK_COMPLETE"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"sigil_hook_cli.commands.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("The hook's flags"):
            rows = [(f"{name} {flag.value or ''}", flag.help) for name, flag in FLAGS.items()]
            formatter.write_dl(rows)
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sigil-hook")
def root() -> None:
    """Judge a coding agent's tool calls before they run.

    With no command this is the hook: it reads a host's payload on stdin and prints a deny
    object, or nothing.

    \b
    Example:
      echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' | sigil-hook
    """


def run(arguments: list[str], check: Callable[[list[str]], None]) -> None:
    """Run a command for the launcher, which hands in its own `check`."""
    leading: list[str] = []  # --config may also come before the command
    if len(arguments) > 2 and arguments[0] == "--config" and arguments[2] in COMMANDS:
        leading, arguments = arguments[:2], arguments[2:]
    elif not arguments or (arguments[0].startswith("-") and "--version" not in arguments):
        arguments = ["--help"]
    # Otherwise that variable would make any command exit 0 unheard. No variable is named "=".
    variable = COMPLETION_VARIABLE if arguments[0] == "completion" else "="
    try:
        root.main(
            arguments, prog_name="sigil-hook", complete_var=variable, obj=Launch(leading, check)
        )
    except Denial as denial:
        _fail(f"{denial.message} {denial.rule or ''}".strip())
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _fail(problem: str) -> None:
    click.echo(f"Error: {inert(problem)}", err=True)
    sys.exit(1)
