"""The Warrants that entries name. Each is stored once, under its hash."""

import sqlite3

from sigil_hook_cli.warrant.model import Warrant, WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant


def keep(connection: sqlite3.Connection, warrant: Warrant) -> None:
    query = "INSERT OR IGNORE INTO warrants VALUES (?, ?)"
    connection.execute(query, (warrant.hash, warrant.source))


def stored(connection: sqlite3.Connection, policy_hash: str) -> Warrant | None:
    """Return the Warrant with that hash, or None if it was lost or changed."""
    query = "SELECT CAST(source AS BLOB) FROM warrants WHERE hash = ?"
    row = connection.execute(query, (policy_hash,)).fetchone()
    try:
        warrant = parse_warrant(row[0]) if row else None
    except WarrantError:
        return None
    return warrant if warrant and warrant.hash == policy_hash else None
