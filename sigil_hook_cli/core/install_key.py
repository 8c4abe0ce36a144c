"""A secret of this install, which keeps a password from being guessed from a digest of it.

It is a file beside the ledger and not a part of it, so a copy of the ledger gives nothing away.
"""

import contextlib
import hmac
import os

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.locations import KEY_FILE
from sigil_hook_cli.core.verdicts import Denial

_KEY_BYTES = 32


def keyed(key: bytes, digest: str) -> str:
    """Return a digest that only the holder of `key` can compute from `digest`."""
    return hmac.digest(key, digest.encode(), "sha256").hex()


def install_key(state_dir: str, *, dry_run: bool = False) -> bytes:
    """Return the key, which is made on first use. A dry run makes one that it does not keep."""
    path = os.path.join(state_dir, KEY_FILE)
    try:
        if not os.path.exists(path):
            if dry_run:
                return os.urandom(_KEY_BYTES)
            _create(path)
        with open(path, "rb") as file:
            key = file.read(_KEY_BYTES + 1)
    except OSError as error:
        message = f"The key {path} cannot be used: {error.strerror}. Fix that, or set state_dir."
        raise Denial(Code.LEDGER_UNAVAILABLE, message) from error
    if len(key) != _KEY_BYTES:
        message = f"The key {path} is damaged. Delete it; open holds must then be approved again."
        raise Denial(Code.LEDGER_UNAVAILABLE, message)
    return key


def _create(path: str) -> None:
    """Write a key aside and link it into place, so that of two first calls only one's is used."""
    import tempfile  # slow to import, and needed once

    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=os.path.dirname(path), prefix=f".{KEY_FILE}.") as draft:
        draft.write(os.urandom(_KEY_BYTES))
        draft.flush()
        os.fsync(draft.fileno())
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, path)
