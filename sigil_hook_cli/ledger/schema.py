"""The tables of the ledger's file."""

import sqlite3
from typing import NamedTuple

from sigil_hook_cli.core.database import set_aside as set_aside
from sigil_hook_cli.core.database import version as version
from sigil_hook_cli.core.locations import LEDGER_FILE

FILE_NAME = LEDGER_FILE
VERSION = 2
OLD_ENTRIES = "entries_1"
GENESIS = "0" * 64

# What format 2 adds to a file of format 1, whose entries stay in a table of their own.
ENTRY_TABLES = (
    """CREATE TABLE entries (
        seq INTEGER PRIMARY KEY,
        time REAL NOT NULL,
        session TEXT,
        tool TEXT,
        verdict TEXT NOT NULL,
        body TEXT NOT NULL,
        previous TEXT NOT NULL,
        hash TEXT NOT NULL,
        shared INTEGER
    )""",
    "CREATE TABLE shared (id INTEGER PRIMARY KEY, text TEXT NOT NULL)",
    "CREATE INDEX entries_by_session ON entries (session)",
    "CREATE INDEX entries_by_tool ON entries (tool)",
    "CREATE INDEX entries_by_verdict ON entries (verdict) WHERE verdict != 'ALLOWED'",
    "CREATE INDEX entries_by_time ON entries (time)",
)
TABLES = f"""
PRAGMA auto_vacuum = INCREMENTAL;
BEGIN;
{";".join(ENTRY_TABLES)};
CREATE TABLE head (seq INTEGER NOT NULL, hash TEXT NOT NULL, synced REAL NOT NULL);
INSERT INTO head VALUES (0, '{GENESIS}', 0);
CREATE TABLE warrants (hash TEXT PRIMARY KEY, source BLOB NOT NULL);
CREATE TABLE counters (name TEXT PRIMARY KEY, total TEXT NOT NULL, expires REAL);
CREATE TABLE holds (
    id TEXT PRIMARY KEY,
    binding TEXT NOT NULL,
    state TEXT NOT NULL,
    created REAL NOT NULL,
    expires REAL NOT NULL,
    shown TEXT NOT NULL
);
CREATE INDEX by_binding ON holds (binding);
PRAGMA user_version = {VERSION};
COMMIT;
"""


class EntryTable(NamedTuple):
    """A table of entries, and how to query it."""

    name: str
    index_prefix: str
    shared_text: str  # SQL for an entry's shared part

    def by(self, column: str) -> str:
        return f"INDEXED BY {self.index_prefix}{column}"


_CURRENT = EntryTable(
    "entries", "entries_by_", "(SELECT text FROM shared WHERE id = entries.shared)"
)


def entry_tables(connection: sqlite3.Connection) -> list[EntryTable]:
    """Return the tables that hold entries, oldest first. Reading does not upgrade a file."""
    if version(connection) == 1:
        return [EntryTable("entries", "by_", "NULL")]
    query = "SELECT 1 FROM sqlite_master WHERE name = ?"
    if connection.execute(query, (OLD_ENTRIES,)).fetchone():
        return [EntryTable(OLD_ENTRIES, "by_", "NULL"), _CURRENT]
    return [_CURRENT]
