import difflib
import shlex
import sys
from pathlib import Path

import click

from sigil_hook_cli import wire
from sigil_hook_cli.calls import markdown
from sigil_hook_cli.calls.manifest import Manifest, load_manifest
from sigil_hook_cli.commands.options import (
    FILE,
    echo_json,
    hook_flags,
    inert,
    invocation,
    json_option,
)
from sigil_hook_cli.core.atomic_write import replace_file
from sigil_hook_cli.wire import DEFAULT_HOST


@click.command("manifest")
@click.option("--check", type=FILE, help="Exit 1, with a diff, if FILE's blocks have drifted.")
@click.option("--write", type=FILE, help="Rewrite FILE's blocks; append one if there is none.")
@json_option
@hook_flags("--host")
def command(check: Path | None, write: Path | None, as_json: bool) -> None:
    """Print a host's inventory of tools as a Markdown table, or keep a document true to it.

    A block runs from <!-- sigil-manifest:HOST --> to <!-- /sigil-manifest -->, and is compared
    with its own host. With --host, the document must have a block for that one.

    \b
    Example:
      sigil-hook manifest --host cowork --write README.md
      sigil-hook manifest --check README.md
    """
    host = wire.flag_value(invocation().arguments, "--host")
    manifest = load_manifest(host or DEFAULT_HOST)
    if check and write:
        raise click.UsageError("Give --check or --write, not both.")
    if check:
        _check(check, host)
    elif write:
        _write(write, host)
    elif as_json:
        echo_json(_as_json(manifest), indent=2)
    else:
        click.echo(markdown.render(manifest))


def _check(path: Path, host: str | None) -> None:
    text, blocks = _read(path)
    fix = f"sigil-hook manifest {f'--host {host} ' if host else ''}--write {shlex.quote(str(path))}"
    if _lacks_block(blocks, host):
        marker = markdown.start_marker(host or "HOST")
        raise click.ClickException(f"{path} has no {marker} block. Add one with: {fix}")
    diff: list[str] = []
    for block in blocks:
        found = markdown.comparable(text[block.start : block.end])
        wanted = markdown.comparable(markdown.render(load_manifest(block.host)))
        diff += difflib.unified_diff(found, wanted, str(path), block.host, lineterm="")
    if diff:
        click.echo("\n".join(map(inert, diff)))
        _refuse_silent_change(text, blocks)
        click.echo(f"{path} has drifted from the manifest. Fix it with: {fix}")
        sys.exit(1)
    click.echo(f"{path} matches {', '.join(block.host for block in blocks)}.")


def _write(path: Path, host: str | None) -> None:
    before, blocks = _read(path) if path.exists() else ("", [])
    _refuse_silent_change(before, blocks)
    newline = "\r\n" if "\r\n" in before else "\n"
    text = before
    if _lacks_block(blocks, host):
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        text += gap + newline.join([markdown.start_marker(host or DEFAULT_HOST), markdown.END, ""])
    for block in reversed(markdown.find_blocks(text)):
        body = f"\n\n{markdown.render(load_manifest(block.host))}\n\n".replace("\n", newline)
        if markdown.comparable(body) != markdown.comparable(text[block.start : block.end]):
            text = text[: block.start] + body + text[block.end :]
    if text != before:
        replace_file(path, text.encode(), mode=None if path.exists() else 0o644)
    click.echo(f"{path} {'was updated' if text != before else 'is up to date'}.")


def _read(path: Path) -> tuple[str, list[markdown.MarkedBlock]]:
    try:
        text = path.read_bytes().decode()
        return text, markdown.find_blocks(text)
    except UnicodeDecodeError:
        raise click.ClickException(f"{path} is not saved as UTF-8.") from None
    except ValueError as error:
        raise click.ClickException(f"In {path}, {error}.") from None


def _lacks_block(blocks: list[markdown.MarkedBlock], host: str | None) -> bool:
    return not any(host in (None, block.host) for block in blocks)


def _refuse_silent_change(text: str, blocks: list[markdown.MarkedBlock]) -> None:
    for block in blocks:
        manifest = load_manifest(block.host)
        if markdown.changed_without_version(text[block.start : block.end], manifest):
            raise click.ClickException(
                f"The content of manifests/{block.host}.toml changed, but its version is still "
                f"{manifest.version}. A published version never changes: raise the version."
            )


def _as_json(manifest: Manifest) -> dict[str, object]:
    classes = {
        name: {"action": found.action, "fields": [field._asdict() for field in found.fields]}
        for name, found in manifest.classes.items()
    }
    shown = ("name", "version", "digest", "framework", "tools", "remote_tools")
    return {name: getattr(manifest, name) for name in shown} | {"classes": classes}
