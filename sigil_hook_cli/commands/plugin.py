import shlex
import zipfile
from pathlib import Path

import click

from sigil_hook_cli.commands import set_up
from sigil_hook_cli.commands.options import hook_flags
from sigil_hook_cli.core.atomic_write import replace_file
from sigil_hook_cli.core.flags import Invocation, read_flags
from sigil_hook_cli.core.isolated import isolated_python
from sigil_hook_cli.hosts.claude_code import plugin
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.settings.load import STARTER_WARRANT, Settings, load_settings

_FLAGS = ("--authority", "--warrant", "--api-url", "--policy-hash", "--ca-file")
_PASSED_ON = ("--agent-id", "--timeout-ms", "--no-resident", "--no-guard")


@click.command("plugin")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--zip", "as_zip", is_flag=True, help="Also write DIR.zip, for upload.")
@hook_flags("--host", *_FLAGS, *_PASSED_ON)
def command(folder: Path, as_zip: bool) -> None:
    """Write a plugin for Claude Code and Cowork, with its marketplace file.

    The authority, and Sign's origin and policy hash, are fixed in it. It carries the CA file, and a
    Warrant that --warrant or --config names, but never a key. Each user installs sigil-hook too.
    A second run on DIR keeps the earlier flags, but for the policy hash.

    \b
    Example:
      sigil-hook plugin team-plugin --authority sign --policy-hash HASH --zip
    """
    folder = folder.resolve()
    is_ours = Document(folder / plugin.MANIFEST).content.get("name") == plugin.NAME
    if not is_ours and any(not path.name.startswith(".git") for path in folder.glob("*")):
        raise click.ClickException(f"{folder} holds other files. Name a new or empty folder.")
    zipped = Path(f"{folder}.zip")
    has_zip = zipfile.is_zipfile(zipped) and zipfile.Path(zipped, plugin.SCRIPT).exists()
    if as_zip and zipped.exists() and not has_zip:
        raise click.ClickException(f"{zipped} is another file. Move it away first.")
    given = _with_earlier_flags(set_up.set_up_invocation(), folder)
    settings = load_settings(given)
    if settings.manifest.name not in plugin.HOSTS:
        raise click.UsageError(f"A plugin is for --host {' or '.join(plugin.HOSTS)}.")
    set_up.check_usable(settings)

    arguments, carried = _fixed(given, settings)
    files = plugin.files(
        settings.manifest.name, arguments, carried, isolated_python("launcher", "-S")
    )
    for name, data in files.items():
        replace_file(folder / name, data, mode=0o755 if name == plugin.SCRIPT else 0o644)
    set_up.say(f"Wrote the plugin to {folder}. Its hook's flags: {shlex.join(arguments)}")
    if as_zip or has_zip:
        with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
            for name in files:
                archive.write(folder / name, name)
        set_up.say(f"Wrote {zipped}")
    set_up.say("To use it (the host reads that folder, so keep it there):")
    set_up.say(f"  claude plugin marketplace add {shlex.quote(str(folder))}")
    set_up.say(f"  claude plugin install {plugin.NAME}@{plugin.MARKETPLACE}")


def _with_earlier_flags(given: Invocation, folder: Path) -> Invocation:
    """Add the flags of the plugin in `folder`, so a new hash keeps its origin and authority."""
    earlier, flags = read_flags(plugin.arguments_in(folder)), read_flags(given.arguments)
    authority = flags.get("--authority", earlier.get("--authority"))
    if "--config" in flags or authority != earlier.get("--authority"):
        earlier = {"--host": earlier["--host"]} if earlier else {}
    kept = [name for name in earlier if name != "--policy-hash"]
    words = [f"{name}={earlier[name]}" if earlier[name] else name for name in kept]
    return given._replace(arguments=[*words, *given.arguments])


def _fixed(given: Invocation, settings: Settings) -> tuple[list[str], dict[str, bytes]]:
    """Return the hook's arguments, and the files that they name."""
    flags = read_flags(given.arguments)
    arguments = ["--host", settings.manifest.name, "--authority", settings.authority]
    carried = {}

    def carry(flag: str, source: str, name: str) -> None:
        carried[name] = Path(source).read_bytes()
        arguments.extend([flag, f"{plugin.ROOT}/{name}"])

    if settings.authority == "sign":
        sign = settings.sign
        arguments += ["--api-url", sign.api_url, "--policy-hash", str(sign.policy_hash)]
        if sign.ca_file:
            carry("--ca-file", sign.ca_file, "ca.pem")
    elif settings.warrant != STARTER_WARRANT and flags.keys() & {"--warrant", "--config"}:
        carry("--warrant", settings.warrant, "warranty.md")
    for name in _PASSED_ON:
        if name in flags:
            arguments += filter(None, [name, flags[name]])
    return arguments, carried
