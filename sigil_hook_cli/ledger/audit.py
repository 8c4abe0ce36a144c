"""Checks the chain, and that the other tables are as it says."""

import re
import sqlite3
import time
from collections.abc import Iterator
from typing import NamedTuple

from sigil_hook_cli.ledger import chain, schema, warrants
from sigil_hook_cli.ledger.accounts import Accounts
from sigil_hook_cli.ledger.chain import Entry, Filter
from sigil_hook_cli.ledger.schema import GENESIS

_POLICY_HASH = re.compile(r'"policy_hash":"([0-9a-f]{64})"')


class Checked(NamedTuple):
    entry: Entry
    faults: list[str]  # of the entry, and of its place in the chain
    counter_faults: list[str]  # what it shows was done to the counters


class Audit:
    """A walk along the chain. It holds no transaction, so calls and prunes may go on meanwhile."""

    def __init__(self) -> None:
        self.seq, self.link = 0, GENESIS  # of the last entry that it came to
        self.accounts = Accounts()
        self.shared_uses: dict[str | None, int] = {}  # the last entry to use each shared part
        self.warrant_uses: dict[str, int] = {}  # and each Warrant, by its hash

    def walk(self, connection: sqlite3.Connection) -> Iterator[Checked]:
        """Check each entry from where the last walk ended. Sign's signatures are left out."""
        for entry in chain.select(connection, Filter(after_seq=self.seq or chain.BEFORE_ALL)):
            if entry.seq != self.seq + 1:
                self._skip_pruned(connection, entry)
            faults = self._faults(entry)
            self.seq, self.link = entry.seq, entry.hash
            self._note_uses(entry)
            try:
                counter_faults = [] if faults else self.accounts.apply(connection, entry)
            except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError):
                faults, counter_faults = (
                    [f"Entry {entry.seq} was rewritten: it cannot be read."],
                    [],
                )
            if faults:
                self.accounts.lose_track()
            yield Checked(entry, faults, counter_faults)

    def head_faults(self, connection: sqlite3.Connection) -> list[str]:
        """Check that the walk ended at the head. Call it in the same transaction."""
        head_seq, head_hash = chain.head(connection)
        if isinstance(head_seq, int) and head_seq > self.seq:
            return [_missing(self.seq + 1, head_seq)]
        if (head_seq, head_hash) != (self.seq, self.link):
            return [f"Entry {self.seq} is not the last one that was recorded."]
        return []

    def table_faults(self, connection: sqlite3.Connection) -> list[str]:
        """Check the other tables against the walk. Call it in the same transaction."""
        stored, faults = Accounts.in_tables(connection), _strays(connection)
        if schema.version(connection) == 1:
            faults += self.accounts.take_over(connection, stored.as_json(), time.time())
        if self.accounts.is_complete:  # otherwise an entry's fault has been named
            faults += self.accounts.differences(stored)
        pruned_through, _ = last_prune(connection)
        return faults + [
            f"The Warrant of entry {seq} was edited or removed."
            for policy_hash, seq in self.warrant_uses.items()
            if seq > pruned_through and warrants.stored(connection, policy_hash) is None
        ]

    def _skip_pruned(self, connection: sqlite3.Connection, entry: Entry) -> None:
        through, anchor = last_prune(connection)
        if self.seq < through and entry.seq > self.seq:
            self.accounts.lose_track()  # until the prune's own entry
            is_unfinished = entry.seq <= through
            self.seq = entry.seq - 1 if is_unfinished else through
            self.link = entry.previous if is_unfinished else anchor

    def _faults(self, entry: Entry) -> list[str]:
        faults = []
        if entry.seq > self.seq + 1:
            faults.append(_missing(self.seq + 1, entry.seq - 1))
        elif (entry.seq, entry.previous) != (self.seq + 1, self.link):
            faults.append(
                f"Entry {entry.seq} does not follow entry {self.seq}: one of them was moved."
            )
        if not entry.is_intact():
            faults.append(f"Entry {entry.seq} was edited or moved: its hash does not match.")
        return faults

    def _note_uses(self, entry: Entry) -> None:
        self.shared_uses[entry.shared] = entry.seq
        outline = entry.outline()
        if outline.startswith('{"authority":"local"') and (found := _POLICY_HASH.search(outline)):
            self.warrant_uses[found[1]] = entry.seq


def check_chain(connection: sqlite3.Connection, known_head: str | None) -> Iterator[list[str]]:
    """Yield the faults of each entry in turn, then those of the whole."""
    audit = Audit()
    has_known_head = known_head in (None, GENESIS, last_prune(connection)[1])
    for checked in audit.walk(connection):
        has_known_head |= checked.entry.hash == known_head
        yield _all_faults(checked)
    with chain.snapshot(connection):
        latest = list(audit.walk(connection))
        faults = audit.head_faults(connection) or audit.table_faults(connection)
    yield from map(_all_faults, latest)
    if not has_known_head:
        faults.append("No entry has the given head: the chain was cut, rewritten or pruned.")
    yield faults


def _all_faults(checked: Checked) -> list[str]:
    return (checked.faults or signature_faults(checked.entry)) + checked.counter_faults


def signature_faults(entry: Entry) -> list[str]:
    """Verify Sign's answers in an intact entry again, at their recorded clock."""
    if '"evidence":[' not in entry.outline():
        return []
    from sigil_hook_cli.sign.verify import VerificationError, verify_evidence

    answers = entry.details().get("evidence", [])
    try:
        decisions = {verify_evidence(answer).decision for answer in answers}
    except VerificationError as error:
        return [f"Entry {entry.seq}: Sign's answer does not verify ({error})."]
    if entry.verdict == chain.ALLOWED and decisions - {chain.ALLOWED}:
        return [f"Entry {entry.seq}: it is recorded as allowed, but Sign did not allow it."]
    return []


def last_prune(connection: sqlite3.Connection) -> tuple[int, str]:
    """Return the last entry that was pruned, and its hash. A prune is itself an entry."""
    anchor = 0, GENESIS
    prunes = Filter(verdict=chain.EVENT, containing='{"event":"prune"')
    for entry in filter(Entry.is_intact, chain.select(connection, prunes)):
        details = entry.details()
        anchor = max(anchor, (details["through"], details["anchor"]))
    return anchor


def _missing(first: int, last: int) -> str:
    return (
        f"Entry {first} was removed." if first == last else f"Entries {first}-{last} were removed."
    )


def _strays(connection: sqlite3.Connection) -> list[str]:
    """Name any entry that has the number of one of format 1, where a walk would not meet it."""
    if len(schema.entry_tables(connection)) == 1:
        return []
    query = f"SELECT seq FROM entries WHERE seq <= (SELECT max(seq) FROM {schema.OLD_ENTRIES})"
    return [f"Entry {seq} was added out of turn." for [seq] in connection.execute(query)]
