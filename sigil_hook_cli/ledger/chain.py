"""The entries: a chain in which each one's hash covers it and the one before."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from sigil_hook_cli.formats.strict_json import JsonObject

ALLOWED, DENIED, PENDING = "ALLOWED", "DENIED", "PENDING"
EVENT = "EVENT"  # something that the operator did: an approval, a prune, a reset
_MAX_LABEL = 512


class Entry(NamedTuple):
    seq: int
    time: float
    session: str | None
    tool: str | None
    verdict: str
    body: str  # JSON
    previous: str
    hash: str = ""

    def compute_hash(self) -> str:
        text = f"{self.previous}\n{json.dumps(self[:5])}\n{self.body}"
        return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()

    def details(self) -> JsonObject:
        details: JsonObject = json.loads(self.body)
        return details


class Filter(NamedTuple):
    session: str | None = None
    tool: str | None = None
    verdict: str | None = None
    since: float | None = None
    after_seq: int = 0


def head(connection: sqlite3.Connection) -> tuple[int, str]:
    row: tuple[int, str] | None = connection.execute("SELECT seq, hash FROM head").fetchone()
    if row is None:
        raise sqlite3.DatabaseError("the chain has no head")
    return row


def append(
    connection: sqlite3.Connection,
    time: float,
    verdict: str,
    details: JsonObject,
    *,
    session: str | None = None,
    tool: str | None = None,
) -> Entry:
    seq, previous = head(connection)
    labels = label(session), label(tool)
    entry = Entry(seq + 1, float(time), *labels, verdict, dump(details), previous)
    entry = entry._replace(hash=entry.compute_hash())
    connection.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", entry)
    connection.execute("UPDATE head SET seq = ?, hash = ?", (entry.seq, entry.hash))
    return entry


def label(text: str | None) -> str | None:
    """Fit a session's id or a tool's name to its column. The body has the tool's whole name."""
    return text and text[:_MAX_LABEL].encode(errors="replace").decode()


def get(connection: sqlite3.Connection, seq: int) -> Entry | None:
    row = connection.execute("SELECT * FROM entries WHERE seq = ?", (seq,)).fetchone()
    return Entry(*row) if row else None


def select(
    connection: sqlite3.Connection, wanted: Filter, last: int | None = None
) -> Iterator[Entry]:
    """Yield the entries that match, oldest first; with `last`, only that many of the newest."""
    equal = {name: getattr(wanted, name) for name in ("session", "tool", "verdict")}
    names = [name for name, value in equal.items() if value is not None]
    index = f"INDEXED BY by_{names[0]}" if names else "NOT INDEXED"
    tests = ["seq > :after_seq", *(f"{name} = :{name}" for name in names)]
    values = wanted._asdict()
    if wanted.since is not None:
        tests.append("time >= :since")
        query = "SELECT min(seq) FROM entries INDEXED BY by_time WHERE time >= :since"
        [first] = connection.execute(query, values).fetchone()
        values["after_seq"] = max(wanted.after_seq, first - 1 if first else head(connection)[0])
    where = f"FROM entries {index} WHERE {' AND '.join(tests)}"
    if last is not None:
        query = f"SELECT min(seq) FROM (SELECT seq {where} ORDER BY seq DESC LIMIT {last:d})"
        [first] = connection.execute(query, values).fetchone()
        if first is None:
            return
        values["after_seq"] = first - 1
    for row in connection.execute(f"SELECT * {where} ORDER BY seq", values):
        yield Entry(*row)


def dump(details: JsonObject) -> str:
    # Not orjson, which refuses what a call may hold: long integers, and paths that are not UTF-8.
    return json.dumps(details, separators=(",", ":"))
