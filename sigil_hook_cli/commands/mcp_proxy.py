import os

import click

from sigil_hook_cli.commands.options import hook_flags, invocation
from sigil_hook_cli.core.flags import FLAGS
from sigil_hook_cli.results.proxy.server import Proxy
from sigil_hook_cli.settings.load import load_settings
from sigil_hook_cli.wire import PROGRAM_HOST
from sigil_hook_cli.workers.installed_code import settle_in


@click.command("mcp-proxy", context_settings={"allow_interspersed_args": False})
@click.option("--server-id", required=True, metavar="ID", help="The server's name in the Warrant.")
@click.option(
    "--call-timeout",
    type=click.FloatRange(0, min_open=True),
    default=300,
    show_default=True,
    metavar="SECONDS",
    help="How long a call may go without an answer or progress.",
)
@click.argument("server", metavar="-- COMMAND...", nargs=-1, required=True)
@hook_flags(*(name for name in FLAGS if name not in ("--host", "--no-resident", "--verbose")))
def command(server_id: str, call_timeout: float, server: tuple[str, ...]) -> None:
    """Run a stdio MCP server: judge each tool call, and inspect results before they are disclosed.

    Use the name that the host gives the server as ID, so that the hook and the proxy count a call
    once between them.

    \b
    Example:
      sigil-hook mcp-proxy --server-id fetch -- uvx mcp-server-fetch
    """
    if not server_id.strip():
        raise click.BadParameter("it is empty", param_hint="--server-id")
    given = invocation()
    arguments = [f"--host={PROGRAM_HOST}", "--framework=mcp-proxy", *given.arguments]
    given = given._replace(arguments=arguments, is_proxy=True)
    proxy = Proxy(server, server_id, given, load_settings(given))
    settle_in()
    os._exit(proxy.run(call_timeout))  # a thread may be stuck on a pipe
