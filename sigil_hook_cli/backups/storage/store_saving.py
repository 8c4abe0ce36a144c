"""Makes one save: tries again after making room, and skips a background save with nothing new."""

import contextlib
import os
import time

from sigil_hook_cli.backups.model import Cause, Item, ItemKind, Label, Plan
from sigil_hook_cli.backups.storage import store_clock
from sigil_hook_cli.backups.storage.store_draft import Draft, Found, Overtaken
from sigil_hook_cli.backups.storage.store_index import Full, Index, encoded
from sigil_hook_cli.backups.storage.store_reading import Reading, room_of
from sigil_hook_cli.backups.storage.store_removal import Remover, give_way
from sigil_hook_cli.core import reserve

IS_WHOLE = "(SELECT claim IS NULL FROM backups WHERE id = backup)"
_ROOM_TO_WORK_BYTES = 2**20
_STAMPS_AT_ONCE = 200


class Saver:
    def __init__(self, index: Index, label: Label, deadline: float) -> None:
        self._index, self._label, self._deadline = index, label, deadline
        self._is_background = label.cause == Cause.BACKGROUND
        self._has_retried = False
        self.now: float | None = None  # on the store's clock; None if nothing was written

    def save(self, plan: Plan) -> int | None:
        """Save a plan, or on a full disk at least what it requires."""
        try:
            return self._save_evicting(plan)
        except Full:
            required = [each for each in plan.files if each.is_required]
            if len(required) == len(plan.files):
                raise
            return self._save_evicting(plan._replace(files=required))

    def _save_evicting(self, plan: Plan) -> int | None:
        trusts_stamps = True
        while True:
            try:
                with self._index.explained():
                    return self._attempt(plan, trusts_stamps)
            except Overtaken:
                trusts_stamps = False
            except Full:
                if not self._make_room(plan):
                    raise

    def _attempt(self, plan: Plan, trusts_stamps: bool) -> int | None:
        last = self._last_in_background() if self._is_background and trusts_stamps else None
        earlier = {each.item.path: each for each in found_in(self._index, last)} if last else {}
        with contextlib.closing(Draft(self._index, self._label, self._deadline)) as draft:
            known = earlier if self._is_background else None
            reading = Reading(self._index, draft, self._deadline, known)
            reading.read(plan)
            unchanged = reading.unchanged
            if draft.is_empty and not unchanged:
                return None
            if last and draft.is_empty and len(unchanged) == len(earlier):
                self._renew(last, [x for x in unchanged if x.stamp != earlier[x.item.path].stamp])
                return None
            for found in unchanged:
                draft.add(found)
            backup = draft.finish()
            self.now = draft.now
            return backup

    def _last_in_background(self) -> int | None:
        query = """SELECT id FROM backups
            WHERE project = ? AND cause = 'background' AND claim IS NULL ORDER BY id DESC LIMIT 1"""
        rows = self._index.rows(query, encoded(self._label.project))
        return rows[0][0] if rows else None

    def _renew(self, backup: int, restamped: list[Found]) -> None:
        """Count a backup's age from now, since it is still current, and note its new stamps."""
        with self._index.writing(self._deadline) as connection:
            self.now = store_clock.read(connection)
            query = "UPDATE backups SET kept = ? WHERE id = ? AND claim IS NULL"
            if not connection.execute(query, (self.now, backup)).rowcount:
                raise Overtaken
        rows = [(found.stamp, os.fsencode(found.item.path), backup) for found in restamped]
        for start in range(0, len(rows), _STAMPS_AT_ONCE):
            began = time.monotonic()
            with self._index.writing(self._deadline) as connection:
                query = "UPDATE items SET stamp = ? WHERE path = ? AND backup = ?"
                connection.executemany(query, rows[start : start + _STAMPS_AT_ONCE])
            give_way(began)

    def _make_room(self, plan: Plan) -> bool:
        """Evict for a plan that did not fit. Tell whether it is worth another try."""
        # An undo could evict what it is about to restore.
        if self._label.cause == Cause.UNDO or not self._index.exists():
            return False
        needed = sum(len(ready.content) for ready in plan.ready)
        for wanted in plan.files:
            with contextlib.suppress(OSError, ValueError):
                needed += room_of(os.lstat(wanted.path))
        with self._index.explained():
            try:
                remover = Remover(self._index, self._deadline, is_cramped=True)
                remover.erase_journal()
                free = reserve.free_bytes(self._index.folder)
                if free > needed + _ROOM_TO_WORK_BYTES and not self._has_retried:
                    self._has_retried = True  # the journal may have been all that was in the way
                    return True
                self._index.release_reserve()
                with self._index.writing(self._deadline) as connection:
                    now = store_clock.read(connection)
                if needed > free + remover.most_to_gain(now):
                    return False  # the backups would be lost for nothing
                wanted_bytes = max(needed - free, 0) + _ROOM_TO_WORK_BYTES
                return remover.make_room(now, wanted_bytes, spares_calls=self._is_background)
            finally:
                self._index.keep_reserve()


def found_in(index: Index, backup: int, limit: int = -1) -> list[Found]:
    """Return a whole backup's items, with their stamps, in the order of their paths."""
    query = f"""SELECT kind, path, mode, mtime_ns, items.size, coalesce(digest, ''), text, stamp
        FROM items LEFT JOIN contents ON contents.id = content
        WHERE backup = ? AND {IS_WHOLE} ORDER BY path, items.id LIMIT ?"""
    found = []
    for kind, path, mode, mtime_ns, size, digest, text, stamp in index.rows(query, backup, limit):
        path, text = os.fsdecode(path), os.fsdecode(text)
        item = Item(ItemKind(kind), path, mode, mtime_ns, size, digest, text)
        found.append(Found(item, stamp=stamp))
    return found
