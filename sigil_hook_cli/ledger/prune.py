"""Removes old entries, so that the rest still verifies and their room and text are really gone.

The prune's own entry is committed first. After that it can be cut short at any point, and the next
one finishes its work. Its transactions are small, so that the agent's calls get their turns.
"""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable
from typing import NamedTuple

from sigil_hook_cli.core.reserve import free_bytes
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.ledger import causes, chain, reserve, schema
from sigil_hook_cli.ledger.accounts import Accounts
from sigil_hook_cli.ledger.audit import Audit, Checked, last_prune, signature_faults
from sigil_hook_cli.ledger.chain import Entry
from sigil_hook_cli.ledger.store import MAX_WAIT_SECONDS, Ledger

_MAX_BATCH = 2000
_ROOM_PER_ROW = 16_384  # in the journal, with much to spare
_ROWS_THAT_MOVE = 128  # more than fit on three pages
_MAX_VACUUM_BYTES = 50_000_000
_PAUSE_SECONDS = 0.02


class BrokenChain(Exception):
    """Its text is the first fault."""


class Pruned(NamedTuple):
    entries: int
    is_erased: bool  # False if another program's transaction keeps their text in the files


def prune(ledger: Ledger, before: float) -> Pruned:
    """Remove the entries up to the first that is not older than `before`.

    Raises BrokenChain if that would remove the evidence of a fault.
    """
    reserve.release(ledger.path)
    audit, has_calls_left = Audit(), True
    try:
        with ledger.reading() as connection:
            last = _last_to_go(connection, audit, before)
            through, _ = last_prune(connection)
        if last and last.seq > through:
            _announce(ledger, audit, last, before)
            through = last.seq
        has_calls_left = audit.seq > through + 1
        removed = _in_batches(ledger, lambda connection, size: _delete(connection, through, size))
        with ledger.writing() as connection:
            _drop_unused(connection, audit, through)
        _in_batches(ledger, _shrink)
        is_rewritten = _rewrite_the_rest(ledger)
        _in_batches(ledger, _shrink)
        return Pruned(removed, _empty_journal(ledger, MAX_WAIT_SECONDS) and is_rewritten)
    finally:
        ledger.close()
        if has_calls_left:
            reserve.keep(ledger.path)


def _last_to_go(connection: sqlite3.Connection, audit: Audit, before: float) -> Entry | None:
    """Walk the whole chain, and return the last of the old entries that it starts with.

    An entry whose clock was ahead goes with the old ones around it. That shows in a time that has
    not come yet, or in the next entry going on from where the one before had been.
    """
    now = time.time()
    last: Entry | None = None
    recent = 0  # entries after `last` that are neither old nor in the future
    faults: list[str] = []
    for checked in audit.walk(connection):
        entry = checked.entry
        _refuse(checked.counter_faults)
        if recent > 1:
            continue
        faults += checked.faults or signature_faults(entry)
        if not isinstance(entry.time, float):
            _refuse(faults)
        if entry.time >= before:
            recent += entry.time <= now
        elif recent and not (last and last.time <= entry.time):
            recent += 1
        else:
            _refuse(faults)
            last, recent = entry, 0
    return last


def _refuse(faults: list[str]) -> None:
    if faults:
        raise BrokenChain(faults[0])


def _catch_up(connection: sqlite3.Connection, audit: Audit) -> list[Checked]:
    """Take in the entries that were added since the walk."""
    if (last := chain.get(connection, audit.seq)) and last.hash != audit.link:
        raise BrokenChain("The ledger was replaced in the meantime.")
    return list(audit.walk(connection))


def _announce(ledger: Ledger, audit: Audit, last: Entry, before: float) -> None:
    """Commit the prune's entry, which carries over the holds and counters that the chain gives."""
    _empty_journal(ledger, 0)
    with ledger.writing() as connection:
        for checked in _catch_up(connection, audit):
            _refuse(checked.counter_faults)
        _refuse(audit.head_faults(connection))
        now = time.time()
        _forget_closed(connection, audit.accounts, before, now)
        event = {"event": "prune", "through": last.seq, "anchor": last.hash}
        chain.append(connection, now, chain.EVENT, event | {"carried": audit.accounts.as_json()})
        _catch_up(connection, audit)


def _forget_closed(
    connection: sqlite3.Connection, accounts: Accounts, before: float, now: float
) -> None:
    """Drop old holds and counters that are over. An edited one stays, for `verify` to name."""
    stored = Accounts.in_tables(connection)
    for hold_id, terms in list(accounts.holds.items()):
        is_over = not terms.is_open(now) and not before <= terms.created <= now
        if is_over and stored.holds.get(hold_id) == terms:
            connection.execute("DELETE FROM holds WHERE id = ?", (hold_id,))
            del accounts.holds[hold_id]
    for name, counter in list(accounts.counters.items()):
        is_over = counter.expires is not None and counter.expires < min(before, now)
        if is_over and stored.counters.get(name) == counter:
            connection.execute("DELETE FROM counters WHERE name = ?", (name,))
            del accounts.counters[name]
    connection.execute("DELETE FROM counters WHERE name LIKE 'claimed:%' AND expires < ?", (now,))


def _in_batches(ledger: Ledger, step: Callable[[sqlite3.Connection, int], int]) -> int:
    """Repeat a step until it does nothing, each time at a size that the disk has room for."""
    total, limit = 0, _MAX_BATCH
    while True:
        room = free_bytes(ledger.path) // _ROOM_PER_ROW
        size = max(min(room, limit), 1)
        try:
            with ledger.writing() as connection:
                done = step(connection, size)
        except Denial as denial:
            if size == 1 or causes.FULL not in denial.message:
                raise
            limit = size // 2
        else:
            if not done:
                return total
            total, limit = total + done, min(limit * 2, _MAX_BATCH)
            time.sleep(_PAUSE_SECONDS * size / _MAX_BATCH)
        if size < _MAX_BATCH:
            _empty_journal(ledger, 0)


def _delete(connection: sqlite3.Connection, through: int, size: int) -> int:
    """Delete some of the oldest entries, and return how many.

    Deleting makes SQLite move the next rows between pages, and it leaves copies behind that even
    `secure_delete` misses. So those rows are blanked first, which moves nothing.
    """
    for table in schema.entry_tables(connection):
        batch = f"SELECT seq FROM {table.name} WHERE seq <= ? ORDER BY seq LIMIT ?"
        query = f"UPDATE {table.name} SET body = '', session = NULL WHERE seq IN ({batch})"
        connection.execute(query, (through, size + min(size, _ROWS_THAT_MOVE)))
        query = f"DELETE FROM {table.name} WHERE seq IN ({batch})"
        if count := connection.execute(query, (through, size)).rowcount:
            _shrink(connection, size * 4)
            return count
    return 0


def _shrink(connection: sqlite3.Connection, size: int) -> int:
    """Give some free pages back to the disk, and return how many."""
    [before] = connection.execute("PRAGMA freelist_count").fetchone()
    for _ in range(min(before, size)):
        # One at a time, since Python 3.11 runs only the first step of this statement.
        connection.execute("PRAGMA incremental_vacuum(1)").close()
    [after] = connection.execute("PRAGMA freelist_count").fetchone()
    return int(before - after)


def _drop_unused(connection: sqlite3.Connection, audit: Audit, through: int) -> None:
    """Drop the shared parts and Warrants that no entry uses, and format 1's table if empty."""
    _catch_up(connection, audit)
    for shared_id, text in connection.execute("SELECT id, text FROM shared").fetchall():
        if audit.shared_uses.get(text, 0) <= through:
            connection.execute("DELETE FROM shared WHERE id = ?", (shared_id,))
    for [policy_hash] in connection.execute("SELECT hash FROM warrants").fetchall():
        if audit.warrant_uses.get(policy_hash, 0) <= through:
            connection.execute("DELETE FROM warrants WHERE hash = ?", (policy_hash,))
    for table in schema.entry_tables(connection)[:-1]:
        if not connection.execute(f"SELECT 1 FROM {table.name} LIMIT 1").fetchall():
            connection.execute(f"DROP TABLE {table.name}")


def _rewrite_the_rest(ledger: Ledger) -> bool:
    """Write what stays afresh, to erase stray copies of deleted rows. False on a full disk.

    Of a large file that is only the small tables, since calls wait meanwhile.
    """
    _empty_journal(ledger, 0)
    size = os.path.getsize(ledger.path)
    try:
        if size <= min(_MAX_VACUUM_BYTES, free_bytes(ledger.path) // 2):
            with ledger.reading() as connection:
                connection.execute("PRAGMA temp_store = MEMORY")  # no copy outside the state folder
                connection.execute("VACUUM")
        else:
            with ledger.writing() as connection:
                for table in ("holds", "shared", "warrants"):
                    _rewrite(connection, table)
    except Denial as denial:
        if causes.FULL not in denial.message:
            raise
        return False
    return True


def _rewrite(connection: sqlite3.Connection, table: str) -> None:
    rows = connection.execute(f"SELECT * FROM {table}").fetchall()
    connection.execute(f"DELETE FROM {table}")
    for row in rows:
        connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _empty_journal(ledger: Ledger, seconds: float) -> bool:
    """Fold the journal into the file and cut it to nothing. Tell whether that could be done."""
    give_up = time.monotonic() + seconds
    with ledger.reading() as connection:
        connection.execute("PRAGMA busy_timeout = 100")  # calls wait as long as this does
        while True:
            with contextlib.suppress(sqlite3.OperationalError):  # no room yet
                [(is_busy, _, _)] = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                if not is_busy:
                    return True
            if time.monotonic() > give_up:
                return False
            time.sleep(_PAUSE_SECONDS * 5)
