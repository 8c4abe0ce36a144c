"""Takes a ledger from format 1 to format 2, in one transaction that reads none of its entries.

They keep their bytes, and so their hashes, in a table of another name. A program of format 1 that
has the file open can then write no entry, and so gives no allow: the new table has a column more.
"""

import os
import sqlite3
import time

from sigil_hook_cli.core.install_key import install_key
from sigil_hook_cli.ledger import binding, chain, reserve, schema
from sigil_hook_cli.ledger.accounts import Accounts


def upgrade(connection: sqlite3.Connection, path: str) -> None:
    connection.execute("BEGIN IMMEDIATE")
    if schema.version(connection) == 1:  # another process may have been quicker
        connection.execute(f"ALTER TABLE entries RENAME TO {schema.OLD_ENTRIES}")
        for statement in schema.ENTRY_TABLES:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {schema.VERSION}")
        _key_bindings(connection, os.path.dirname(path))
        carried = Accounts.in_tables(connection).as_json()
        event = {"event": "upgrade", "format": schema.VERSION, "carried": carried}
        chain.append(connection, time.time(), chain.EVENT, event)
    connection.execute("COMMIT")
    # The older program looks at the version only when the file has changed. This makes it say
    # that it is out of date, and not that the file is corrupt.
    os.utime(path)
    reserve.keep(path)


def _key_bindings(connection: sqlite3.Connection, state_dir: str) -> None:
    if rows := connection.execute("SELECT binding, id FROM holds").fetchall():
        key = install_key(state_dir)
        keyed = [(binding.carried_over(key, str(digest)), hold_id) for digest, hold_id in rows]
        connection.executemany("UPDATE holds SET binding = ? WHERE id = ?", keyed)
