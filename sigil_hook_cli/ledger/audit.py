"""Checking the chain, and shortening it so that it still checks."""

import itertools
import sqlite3
import time
from collections.abc import Iterator

from sigil_hook_cli.ledger import chain, holds
from sigil_hook_cli.ledger.chain import Entry, Filter
from sigil_hook_cli.ledger.schema import GENESIS
from sigil_hook_cli.ledger.store import Ledger

_PRUNE_BATCH = 2000
_PAUSE_SECONDS = 0.02


class BrokenChain(Exception):
    """Its text is the first fault."""


def check_chain(connection: sqlite3.Connection, known_head: str | None) -> Iterator[list[str]]:
    """Yield the faults of each entry in turn, then those of the whole. Memory stays constant."""
    pruned_through, anchor = _last_prune(connection)
    seq, link = 0, GENESIS
    has_known_head = known_head in (None, GENESIS, anchor)
    for entry in chain.select(connection, Filter(after_seq=-(2**63))):
        if seq == 0 and entry.seq <= pruned_through:  # a prune that is not finished yet
            seq, link = entry.seq - 1, entry.previous
        elif seq == 0:
            seq, link = pruned_through, anchor
        yield _entry_faults(entry, seq, link)
        seq, link = entry.seq, entry.hash
        has_known_head |= entry.hash == known_head

    faults = []
    head_seq, head_hash = chain.head(connection)
    if head_seq > seq:
        faults.append(_missing(seq + 1, head_seq))
    elif (head_seq, head_hash) != (seq, link):
        faults.append(f"Entry {seq} is not the last one that was recorded.")
    if not has_known_head:
        faults.append("No entry has the given head: the chain was cut, rewritten or pruned.")
    yield faults


def _entry_faults(entry: Entry, last_seq: int, link: str) -> list[str]:
    faults = []
    if entry.seq != last_seq + 1:
        faults.append(_missing(last_seq + 1, entry.seq - 1))
    elif entry.previous != link:
        faults.append(f"Entry {entry.seq} does not follow entry {last_seq}: one of them was moved.")
    if not _is_intact(entry):
        faults.append(f"Entry {entry.seq} was edited or moved: its hash does not match.")
    elif '"evidence":[' in entry.body and (problem := _signature_problem(entry)):
        faults.append(f"Entry {entry.seq}: {problem}.")
    return faults


def _is_intact(entry: Entry) -> bool:
    try:
        return entry.compute_hash() == entry.hash
    except TypeError:  # a column was given a value of another type
        return False


def _signature_problem(entry: Entry) -> str | None:
    """Verify Sign's answers again, at their recorded clock."""
    from sigil_hook_cli.sign.verify import VerificationError, verify_evidence

    answers = entry.details().get("evidence", [])
    try:
        decisions = {verify_evidence(answer).decision for answer in answers}
    except VerificationError as error:
        return f"Sign's answer does not verify ({error})"
    if entry.verdict == chain.ALLOWED and decisions - {chain.ALLOWED}:
        return "it is recorded as allowed, but Sign did not allow it"
    return None


def _missing(first: int, last: int) -> str:
    return (
        f"Entry {first} was removed." if first == last else f"Entries {first}-{last} were removed."
    )


def _last_prune(connection: sqlite3.Connection) -> tuple[int, str]:
    """The last entry that was pruned, and its hash. A prune is itself an entry of the chain."""
    anchor = 0, GENESIS
    for entry in filter(_is_intact, chain.select(connection, Filter(verdict=chain.EVENT))):
        details = entry.details()
        if details["event"] == "prune":
            anchor = max(anchor, (details["through"], details["anchor"]))
    return anchor


def prune(ledger: Ledger, before: float) -> int:
    """Remove the entries up to the first that is not older than `before`. Returns how many.

    Raises BrokenChain if one of them is at fault, since removing it would remove the evidence.
    """
    with ledger.reading() as connection:
        query = "SELECT min(seq) FROM entries INDEXED BY by_time WHERE time >= ?"
        [kept] = connection.execute(query, (before,)).fetchone()
        last = chain.get(connection, kept - 1 if kept else chain.head(connection)[0])
        if last is None:
            return 0
        query = "SELECT count(*) FROM entries WHERE seq <= ?"
        [count] = connection.execute(query, (last.seq,)).fetchone()
        for faults in itertools.islice(check_chain(connection, None), count):
            if faults:
                raise BrokenChain(faults[0])
    now = time.time()
    with ledger.writing() as connection:
        if chain.get(connection, last.seq) != last:  # pruned or reset in the meantime
            return 0
        event = {"event": "prune", "through": last.seq, "anchor": last.hash}
        chain.append(connection, now, chain.EVENT, event)
        holds.forget_closed(connection, before, now)
        connection.execute("DELETE FROM counters WHERE expires < ?", (min(before, now),))
    removed = 0
    while True:
        # In small transactions, so that the agent's calls get their turns.
        with ledger.writing() as connection:
            batch = "SELECT seq FROM entries WHERE seq <= ? ORDER BY seq LIMIT ?"
            query = f"DELETE FROM entries WHERE seq IN ({batch})"
            count = connection.execute(query, (last.seq, _PRUNE_BATCH)).rowcount
            connection.execute("PRAGMA incremental_vacuum").fetchall()
        removed += count
        if count < _PRUNE_BATCH:
            return removed
        time.sleep(_PAUSE_SECONDS)
