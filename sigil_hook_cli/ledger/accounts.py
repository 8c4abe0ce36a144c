"""The holds and counters that follow from the chain. Their tables are only a quick way to them.

An entry states what it changes: the terms of a hold that it opens, approves or denies, the approval
that it uses, and the totals that it leaves. An upgrade and a prune state all that they carry over,
so the entries before them are not needed.
"""

import sqlite3
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.ledger import chain, format_1
from sigil_hook_cli.ledger.chain import Entry
from sigil_hook_cli.ledger.hold import APPROVED, USED, Hold, Terms

# One of these is in the outline of each entry that changes anything.
_MARKS = ('"event":', '"hold":', '"approval":', '"charged":', '"counters":{"')
# The proxy's marks share the counters' table; see handoff.py.
_COUNTERS = "SELECT name, total, expires FROM counters WHERE name NOT LIKE 'claimed:%'"


class Counter(NamedTuple):
    total: str
    expires: float | None


class Accounts:
    """Follows the chain, entry by entry. With `only`, it is right for just those holds."""

    def __init__(self, only: Collection[str] | None = None) -> None:
        self.holds: dict[str, Terms] = {}
        self.counters: dict[str, Counter] = {}
        self.is_complete = True
        self._only = only
        self._floors: dict[str, Decimal] = {}  # the least that format 1's entries have charged

    @classmethod
    def in_tables(cls, connection: sqlite3.Connection) -> "Accounts":
        accounts = cls()
        holds = map(Hold._make, connection.execute("SELECT * FROM holds"))
        accounts.holds = {hold.id: hold.terms() for hold in holds}
        accounts.counters = {name: Counter(*rest) for name, *rest in connection.execute(_COUNTERS)}
        return accounts

    def as_json(self) -> JsonObject:
        return {"holds": self.holds, "counters": self.counters}

    def lose_track(self) -> None:
        """Note that an entry is missing or edited. It may have used any approval."""
        self.is_complete = False
        self.holds.clear()

    def apply(self, connection: sqlite3.Connection, entry: Entry) -> list[str]:
        """Take in an intact entry. Returns the counters that had been changed behind its back."""
        outline = entry.outline()
        if not any(map(outline.__contains__, _MARKS)):
            return []
        details = entry.details()
        if "hold" in details:
            self.holds[details["hold_id"]] = Terms(**details["hold"])
        if details.get("event") == "upgrade":
            return self.take_over(connection, details["carried"], entry.time)
        if details.get("event") == "prune":
            self._floors = format_1.floors_after_prune(self._floors)
            if "carried" in details:
                self._load(details["carried"])
        if entry.verdict == chain.ALLOWED and "facts" in details:
            return self._spend(entry, details["facts"])
        return []

    def take_over(
        self, connection: sqlite3.Connection, carried: JsonObject, now: float
    ) -> list[str]:
        """Take in the tables of format 1, as far as its entries bear them out."""
        self._load(carried)
        for hold_id, terms in self.holds.items():
            is_wanted = self._only is None or hold_id in self._only
            if is_wanted and terms.state == APPROVED and terms.is_open(now):
                self.holds[hold_id] = format_1.borne_out(connection, hold_id, terms)
        floors, self._floors = self._floors, {}
        return [
            f"Counter {name} is {self._total(name)}, but entries had raised it to {floor} or more."
            for name, floor in floors.items()
            if format_1.is_below(self._total(name), floor)
        ]

    def differences(self, stored: "Accounts") -> Iterator[str]:
        """Yield each hold and counter that the tables have otherwise than the chain."""
        for hold_id in self.holds | stored.holds:
            ours, theirs = self.holds.get(hold_id), stored.holds.get(hold_id)
            if theirs is None:
                yield f"Hold {hold_id} was removed."
            elif ours is None:
                yield f"Hold {hold_id} was not opened by any entry."
            elif ours.state != theirs.state:
                yield f"Hold {hold_id} is {theirs.state}; the entries leave it {ours.state}."
            elif ours != theirs:
                yield f"Hold {hold_id} was edited: it differs from its entry."
        for name in self.counters | stored.counters:
            total = self._total(name)
            if name not in stored.counters:
                yield f"Counter {name} was removed; the entries leave it at {total}."
            elif stored._total(name) != total:
                yield f"Counter {name} is {stored._total(name)}; the entries leave it at {total}."
            elif stored.counters[name] != self.counters.get(name):
                yield f"Counter {name} was edited: it differs from its entry."

    def _load(self, carried: JsonObject) -> None:
        self.holds = {hold_id: Terms(*terms) for hold_id, terms in carried["holds"].items()}
        self.counters = {name: Counter(*counter) for name, counter in carried["counters"].items()}
        self.is_complete = True

    def _spend(self, entry: Entry, facts: JsonObject) -> list[str]:
        if terms := self.holds.get(facts.get("approval", "")):
            self.holds[facts["approval"]] = terms._replace(state=USED)
        found = facts.get("counters", {})
        if "charged" not in facts:
            self._floors |= format_1.floors(found)
            return []
        faults = [
            f"Counter {name} was set from {self._total(name)} to {total} before entry {entry.seq}."
            for name, total in (found | facts.get("edited", {})).items()
            if self.is_complete and total != self._total(name)
        ]
        for name, counter in zip(found, facts["charged"], strict=True):
            self.counters[name] = Counter(**counter)
        return faults

    def _total(self, name: str) -> str:
        return self.counters[name].total if name in self.counters else "0"
