"""`warrant keygen`, `sign` and `verify`."""

import os
from pathlib import Path

import click
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sigil_hook_cli.commands.options import FILE, hook_flags, inert, invocation
from sigil_hook_cli.core.atomic_write import replace_file
from sigil_hook_cli.local.warrant_file import read_warrant
from sigil_hook_cli.settings.load import STARTER_WARRANT, load_settings
from sigil_hook_cli.warrant.model import WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant
from sigil_hook_cli.warrant.signature import public_text, signed, verified_payload
from sigil_hook_cli.warrant.signed_bytes import SignatureError

KEY_NAME = "warrant-key.pem"

_file_argument = click.argument("file", required=False, type=FILE)
_key_option = click.option(
    "--key", type=FILE, help=f"The private key. Default: {KEY_NAME} beside the settings."
)


@click.command()
@_key_option
@hook_flags()
def keygen(key: Path | None) -> None:
    """Make a signing key, and print its public half.

    \b
    Example:
      sigil-hook warrant keygen --key ~/keys/warrant-key.pem
    """
    path = key or _default_key()
    private = Ed25519PrivateKey.generate()
    pem = private.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise _failure(f"{path} exists and is never overwritten; name another with --key") from None
    with open(descriptor, "wb") as file:
        file.write(pem)
    advice = "To enforce signatures, set public_key under [local] in the settings to:"
    click.echo(inert(f"Wrote the private key to {path}. {advice}"), err=True)
    click.echo(public_text(private))


@click.command()
@_file_argument
@_key_option
@hook_flags()
def sign(file: Path | None, key: Path | None) -> None:
    """Sign a Warrant in place, replacing any earlier signature.

    FILE defaults to the Warrant in the settings.

    \b
    Example:
      sigil-hook warrant sign warranty.md
    """
    path = file or Path(load_settings(invocation(is_for_keys=True)).warrant)
    if path.resolve() == Path(STARTER_WARRANT).resolve():
        raise _failure(f"{path} is the built-in starter; copy it and sign the copy")
    private = _read_key(key or _default_key())
    try:
        data = signed(path.read_bytes(), private)
    except SignatureError as error:
        raise _failure(f"{path} cannot be signed: {error}") from None
    warrant = read_warrant(data, str(path))
    replace_file(path, data)
    click.echo(inert(f"Signed {path} (policy {warrant.hash}) with key {public_text(private)}."))


@click.command()
@_file_argument
@click.option("--public-key", metavar="KEY", help="Default: public_key in the settings.")
@hook_flags()
def verify(file: Path | None, public_key: str | None) -> None:
    """Check a Warrant's signature. Exits 1 unless it is valid.

    FILE defaults to the Warrant in the settings.

    \b
    Example:
      sigil-hook warrant verify warranty.md
    """
    path = file or Path(load_settings(invocation()).warrant)
    if public_key is None:
        public_key = load_settings(invocation(is_for_keys=True)).public_key
    if public_key is None:
        raise _failure("there is no key; give --public-key, or set public_key under [local]")
    try:
        warrant = parse_warrant(verified_payload(path.read_bytes(), public_key))
    except (SignatureError, WarrantError) as error:
        raise _failure(f"{path}: {error}") from None
    click.echo(inert(f"The signature of {path} is valid (policy {warrant.hash})."))


def _default_key() -> Path:
    return Path(load_settings(invocation(is_for_keys=True)).path).with_name(KEY_NAME)


def _read_key(path: Path) -> Ed25519PrivateKey:
    try:
        key = serialization.load_pem_private_key(path.read_bytes(), password=None)
    except FileNotFoundError:
        raise _failure(f"there is no key {path}; run `sigil-hook warrant keygen`") from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise _failure(f"{path} is not an unencrypted Ed25519 private key in PEM form")
    return key


def _failure(problem: str) -> click.ClickException:
    return click.ClickException(inert(problem))
