"""The entries: a chain in which each one's hash covers it and the one before."""

import collections
import contextlib
import functools
import hashlib
import itertools
import json
import sqlite3
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import orjson

from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.ledger import packing, schema, warrants
from sigil_hook_cli.warrant.model import Warrant

ALLOWED, DENIED, PENDING = "ALLOWED", "DENIED", "PENDING"
EVENT = "EVENT"  # something that the operator did: an approval, a prune, a reset
BEFORE_ALL, AFTER_ALL = -(2**63), 2**63 - 1
_MAX_LABEL = 512
_BATCH_ENTRIES, _BATCH_BYTES = 1024, 2_000_000


class Entry(NamedTuple):
    seq: int
    time: float
    session: str | None
    tool: str | None
    verdict: str
    body: str  # JSON: the whole entry, or its own part if it has a shared one
    previous: str
    hash: str = ""
    shared: str | None = None  # JSON; see packing.py. Events and entries of format 1 have none

    def compute_hash(self) -> str:
        if self.shared is None:
            columns = json.dumps(self[:5])
        else:  # the same form with one more item, written by hand as that is quicker
            labels = ", ".join(map(_label_as_json, self[2:5]))
            columns = f'[{self.seq}, {self.time!r}, {labels}, "{_shared_digest(self.shared)}"]'
        return digest(f"{self.previous}\n{columns}\n{self.body}")

    def is_intact(self) -> bool:
        try:
            return self.compute_hash() == self.hash
        except (TypeError, AttributeError):  # a column was given a value of another type
            return False

    def details(self) -> JsonObject:
        if self.shared is not None:
            columns = self.session, self.tool
            return packing.join(json.loads(self.shared), json.loads(self.body), columns)
        details: JsonObject = json.loads(self.body)
        return details

    def outline(self) -> str:
        """Return JSON text that has the entry's keys and settings, to search without parsing."""
        return str(self.shared or self.body)


class Filter(NamedTuple):
    session: str | None = None
    tool: str | None = None
    verdict: str | None = None
    since: float | None = None
    after_seq: int = 0
    through_seq: int = AFTER_ALL
    containing: str | None = None  # text in the stored body, such as an id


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
    warrant: Warrant | None = None,
) -> int:
    """Add an entry and return its number. `warrant` is the one that its details name."""
    seq, previous = head(connection)
    labels = label(session), label(tool)
    if "event" in details:
        body, shared, shared_id = dump(details), None, None
    else:
        common, own = packing.split(details, labels)
        body, shared = _dump_quickly(own), _dump_quickly(common)
        shared_id = _store_shared(connection, shared, warrant)
    columns = (seq + 1, float(time), *labels, verdict, body, previous)
    link = Entry(*columns, "", shared).compute_hash()
    query = "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
    connection.execute(query, (*columns, link, shared_id))
    connection.execute("UPDATE head SET seq = ?, hash = ?", (seq + 1, link))
    return seq + 1


def _store_shared(connection: sqlite3.Connection, text: str, warrant: Warrant | None) -> int:
    """Return the id of a shared part's row. It comes from the text, to spare an index."""
    shared_id = int(_shared_digest(text)[:7], 16)
    query = "SELECT text = ? FROM shared WHERE id = ?"
    while row := connection.execute(query, (text, shared_id)).fetchone():
        if row[0]:
            return shared_id
        shared_id += 1
    connection.execute("INSERT INTO shared VALUES (?, ?)", (shared_id, text))
    if warrant:  # the text has its hash, so the two come and go together
        warrants.keep(connection, warrant)
    return shared_id


def dump(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _dump_quickly(value: object) -> str:
    try:
        return orjson.dumps(value).decode()
    except TypeError:  # it refuses some of what a call may hold: long integers, broken Unicode
        return dump(value)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


_shared_digest = functools.lru_cache(maxsize=64)(digest)
_label_as_json = functools.lru_cache(maxsize=256)(json.dumps)


def label(text: str | None) -> str | None:
    """Fit a session's id or a tool's name to its column. The body has the tool's whole name."""
    return text and text[:_MAX_LABEL].encode(errors="replace").decode()


@contextlib.contextmanager
def snapshot(connection: sqlite3.Connection) -> Iterator[None]:
    """Let several queries see one state. The journal grows meanwhile, so never wait in one."""
    connection.execute("SAVEPOINT snapshot")
    try:
        yield
    finally:
        if connection.in_transaction:  # some errors end it
            connection.execute("RELEASE snapshot")


def get(connection: sqlite3.Connection, seq: int) -> Entry | None:
    return next(select(connection, Filter(after_seq=seq - 1, through_seq=seq)), None)


def select(
    connection: sqlite3.Connection,
    wanted: Filter,
    last: int | None = None,
    *,
    newest_first: bool = False,
) -> Iterator[Entry]:
    """Yield the entries that match, oldest first; with `last`, only that many of the newest.

    They are read in batches, with no transaction open in between, so the caller may be slow.
    """
    if last is not None:
        through = min(wanted.through_seq, head(connection)[0])
        wanted = wanted._replace(through_seq=through)
        latest = itertools.islice(select(connection, wanted, newest_first=True), last)
        oldest = collections.deque(latest, maxlen=1)
        wanted = wanted._replace(after_seq=oldest[0].seq - 1 if oldest else through)
    elif wanted.since is not None:
        before = _last_before(connection, wanted.since)
        wanted = wanted._replace(after_seq=max(wanted.after_seq, before))
    size = 2  # many callers want only the first
    while batch := _read_batch(connection, wanted, size, newest_first):
        yield from batch
        if newest_first:
            wanted = wanted._replace(through_seq=batch[-1].seq - 1)
        else:
            wanted = wanted._replace(after_seq=batch[-1].seq)
        size = min(size * 8, _BATCH_ENTRIES)


def newest(
    connection: sqlite3.Connection, source: str, values: Mapping[str, object]
) -> Iterator[Entry]:
    """Yield entries of format 2, newest first. `source` is SQL: an index and a WHERE clause.

    It is for a decision, which has a transaction open and seldom wants more than the first.
    """
    query = (
        "SELECT seq, time, session, tool, verdict, body, previous, hash, "
        f"(SELECT text FROM shared WHERE id = entries.shared) FROM entries {source} "
        "AND seq < :before ORDER BY seq DESC LIMIT 1"
    )
    before = AFTER_ALL
    while row := connection.execute(query, {**values, "before": before}).fetchone():
        yield Entry._make(row)
        before = row[0]


def _last_before(connection: sqlite3.Connection, since: float) -> int:
    """Return the number before that of the first entry whose clock is at `since` or later."""
    with snapshot(connection):
        for table in schema.entry_tables(connection):
            query = f"SELECT min(seq) FROM {table.name} {table.by('time')} WHERE time >= ?"
            if (first := connection.execute(query, (since,)).fetchone()[0]) is not None:
                return int(first) - 1
    return AFTER_ALL


def _read_batch(
    connection: sqlite3.Connection, wanted: Filter, size: int, newest_first: bool
) -> list[Entry]:
    batch: list[Entry] = []
    room = _BATCH_BYTES
    with snapshot(connection):
        tables = schema.entry_tables(connection)
        for table in reversed(tables) if newest_first else tables:
            query = _query(table, wanted) + (" DESC" if newest_first else "")
            with contextlib.closing(connection.execute(query, wanted._asdict())) as rows:
                for entry in map(Entry._make, rows):
                    batch.append(entry)
                    room -= len(entry.body)
                    if len(batch) == size or room < 0:
                        return batch
    return batch


def _query(table: schema.EntryTable, wanted: Filter) -> str:
    names = [name for name in ("session", "verdict", "tool") if getattr(wanted, name) is not None]
    tests = ["seq > :after_seq", "seq <= :through_seq", *(f"{name} = :{name}" for name in names)]
    tests.append("body != ''")  # a prune blanks an entry just before it deletes it
    if wanted.verdict == ALLOWED:  # nearly all are, so that index leaves them out
        names.remove("verdict")
    elif wanted.verdict is not None:
        tests.append(f"verdict != '{ALLOWED}'")
    if wanted.since is not None:
        tests.append("time >= :since")
    if wanted.containing is not None:
        tests.append("instr(body, :containing)")
    return (
        f"SELECT seq, time, session, tool, verdict, body, previous, hash, {table.shared_text} "
        f"FROM {table.name} {table.by(names[0]) if names else 'NOT INDEXED'} "
        f"WHERE {' AND '.join(tests)} ORDER BY seq"
    )
