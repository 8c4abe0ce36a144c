"""Reads a plan's files into a draft, within the limits."""

import contextlib
import errno
import hashlib
import os
import stat
import time
from collections.abc import Mapping

from sigil_hook_cli.backups.model import (
    MAX_BYTES,
    MAX_FILES,
    MAX_SECONDS,
    Item,
    ItemKind,
    Plan,
    Ready,
    TooLarge,
)
from sigil_hook_cli.backups.storage import store_bytes, store_files
from sigil_hook_cli.backups.storage.store_bytes import Digest, Unreadable
from sigil_hook_cli.backups.storage.store_draft import Draft, Found
from sigil_hook_cli.backups.storage.store_files import Held
from sigil_hook_cli.backups.storage.store_index import HAS_DIGEST, SWITCH_OFF, Index
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.locations import BACKUP_FOLDER, LEDGER_FILE
from sigil_hook_cli.core.verdicts import Denial

MAX_INLINE_BYTES = 2**18  # a larger content gets a file of its own
# The index writes all twice, so past this much in one save, all but the smallest get files too.
_INLINE_BYTES_IN_A_SAVE, _ALWAYS_INLINE_BYTES = 32 * 2**20, 8192
_RACY_NS = 2_100_000_000  # FAT's clock ticks every two seconds
_MAX_NS = 2**63 - 1  # SQLite's largest number: the year 2262
_NOTHING_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
_NAME_MAX = 255


class Reading:
    def __init__(
        self, index: Index, draft: Draft, deadline: float, earlier: Mapping[str, Found] | None
    ) -> None:
        """`earlier` is given for a background save only: what the last one found, by path."""
        self._index, self._draft, self._deadline, self._earlier = index, draft, deadline, earlier
        self._bytes_left, self._files_left = MAX_BYTES, MAX_FILES
        self._inline_left = _INLINE_BYTES_IN_A_SAVE
        self.unchanged: list[Found] = []  # as in `earlier`, and not yet given to the draft

    def read(self, plan: Plan) -> None:
        for ready in plan.ready:
            self._add_ready(ready)
        required = dict.fromkeys(each.path for each in plan.files if each.is_required)
        for path in required:
            try:
                self._add(path)
            except Unreadable as cause:
                message = (
                    f"{path!r} cannot be read, so it cannot be backed up: {cause}."
                    f" Make it readable, or {SWITCH_OFF}."
                )
                raise Denial(Code.BACKUP_FAILED, message) from cause
        for path in dict.fromkeys(each.path for each in plan.files if each.path not in required):
            with contextlib.suppress(Unreadable, TooLarge):
                self._add(path)

    def _add_ready(self, ready: Ready) -> None:
        data = ready.content
        item = ready.item._replace(size=len(data), digest=_sha256(data))
        self._draft.add(Found(item, self._placed(item, data)))

    def _placed(self, item: Item, data: bytes) -> bytes | Held:
        """Return a content as it is, for the index, or else a file that holds it."""
        is_small = len(data) <= MAX_INLINE_BYTES
        if is_small and (len(data) <= _ALWAYS_INLINE_BYTES or self._inline_left > 0):
            self._inline_left -= len(data)
            return data
        self._draft.claim()
        if stored := self._index.rows(f"SELECT file FROM contents WHERE {HAS_DIGEST}", item.digest):
            if is_small and stored == [(None,)]:
                return data
            if held := self._intact_copy(item):
                return held
        held = store_files.create(self._index)
        try:
            store_bytes.write(held.descriptor, data)
        except BaseException:
            os.close(held.descriptor)
            raise
        return held

    def _add(self, path: str) -> None:
        self._check(0)
        status = _status(path)
        if status is None or self._is_ours(path):
            return
        if stat.S_ISDIR(status.st_mode):
            found = Found(_item(ItemKind.FOLDER, path, status))
        elif not stat.S_ISREG(status.st_mode) and not stat.S_ISLNK(status.st_mode):
            return  # a pipe or a device holds nothing, and even opening one can have effects
        elif not self._files_left:
            raise TooLarge(f"{MAX_FILES:,} files")
        elif read := self._read(path, status):
            found = read
            self._files_left -= 1
        else:
            return
        before = self._earlier.get(path) if self._earlier else None
        # A folder's time moves with every scratch file, which is no reason for a new backup.
        is_same = before is not None and (
            before.item == found.item
            or (found.item.kind == ItemKind.FOLDER and before.item[:3] == found.item[:3])
        )
        if is_same:
            if isinstance(found.content, Held):
                os.close(found.content.descriptor)
            self.unchanged.append(found._replace(content=None))
        else:
            self._draft.add(found)

    def _read(self, path: str, status: os.stat_result) -> Found | None:
        before = self._earlier.get(path) if self._earlier else None
        if before and before.stamp == _stamp(status):
            self._check(room_of(status))
            self._bytes_left -= room_of(status)
            return before
        try:
            if stat.S_ISLNK(status.st_mode):
                return Found(_item(ItemKind.LINK, path, status, text=os.readlink(path)))
            descriptor = os.open(path, store_files.READ_FLAGS)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Unreadable(error.strerror) from error
        try:
            return self._read_open(path, descriptor)
        finally:
            os.close(descriptor)

    def _read_open(self, path: str, descriptor: int) -> Found:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it was replaced meanwhile")
        # A file that changed just now can change again within the same tick, unseen by its stamp.
        is_settled = self._earlier is not None and time.time_ns() - status.st_ctime_ns > _RACY_NS
        room = room_of(status)
        self._check(room)
        content: bytes | Held
        if status.st_size <= MAX_INLINE_BYTES:
            try:
                content = store_bytes.read(descriptor, status.st_size)
            except OSError as error:
                raise Unreadable(error.strerror) from error
            item = _item(ItemKind.FILE, path, status, len(content), _sha256(content))
            content = self._placed(item, content)
        else:
            item, content = self._store_large(path, descriptor, status)
        self._bytes_left -= room
        return Found(item, content, _stamp(status) if is_settled else None)

    def _store_large(self, path: str, source: int, status: os.stat_result) -> tuple[Item, Held]:
        self._draft.claim()
        size = status.st_size
        # Reading it twice pays only if the store may have it already.
        if self._index.rows(
            "SELECT 1 FROM contents WHERE size = ? AND file NOT NULL LIMIT 1", size
        ):
            digest = Digest.for_size(size)
            text = store_bytes.scan(source, size, digest, watch=self._check)
            item = _item(ItemKind.FILE, path, status, digest.size, text)
            if held := self._intact_copy(item):
                return item, held
        held, is_clone = store_files.create_from(self._index, source)
        try:
            if is_clone:  # which no longer changes, so its digest is that of what is stored
                source, size = held.descriptor, os.fstat(held.descriptor).st_size
            digest, copy_to = Digest.for_size(size), None if is_clone else held.descriptor
            text = store_bytes.scan(source, size, digest, copy_to=copy_to, watch=self._check)
        except BaseException:
            os.close(held.descriptor)
            with contextlib.suppress(FileNotFoundError):
                os.unlink(f"{self._index.contents}/{held.name}")
            raise
        return _item(ItemKind.FILE, path, status, digest.size, text), held

    def _intact_copy(self, item: Item) -> Held | None:
        query = f"SELECT file FROM contents WHERE {HAS_DIGEST} AND file NOT NULL"
        for (name,) in self._index.rows(query, item.digest):
            if held := store_files.hold(self._index, name):
                is_intact = False
                try:
                    is_intact = store_bytes.has_digest(
                        held.descriptor, item.size, item.digest, lambda _: self._check(0)
                    )
                finally:
                    if not is_intact:
                        os.close(held.descriptor)
                return held if is_intact else None
        return None

    def _check(self, more_bytes: int) -> None:
        if more_bytes > self._bytes_left:
            raise TooLarge(f"{MAX_BYTES // 2**20} MiB")
        if time.monotonic() > self._deadline:
            raise TooLarge(f"{MAX_SECONDS:g} s")

    def _is_ours(self, path: str) -> bool:
        """Tell whether it is the store or the ledger. Closing those would drop SQLite's locks."""
        if f"/{BACKUP_FOLDER}/" not in path and f"/{LEDGER_FILE}" not in path:
            return False
        store = os.path.realpath(self._index.folder)
        ledger = os.path.realpath(os.path.join(os.path.dirname(self._index.folder), LEDGER_FILE))
        return path.startswith(f"{store}/") or path in (ledger, f"{ledger}-wal", f"{ledger}-shm")


def room_of(status: os.stat_result) -> int:
    """Return the bytes of a file that count towards the limit: all but its holes."""
    is_small = status.st_size <= MAX_INLINE_BYTES
    return status.st_size if is_small else min(status.st_size, status.st_blocks * 512)


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except ValueError:  # no file can have such a name
        return None
    except OSError as error:
        if (
            error.errno in _NOTHING_THERE
            or max(map(len, os.fsencode(path).split(b"/"))) > _NAME_MAX
        ):
            return None
        raise Unreadable(error.strerror) from error


def _item(
    kind: ItemKind,
    path: str,
    status: os.stat_result,
    size: int = 0,
    digest: str = "",
    text: str = "",
) -> Item:
    mtime_ns = max(min(status.st_mtime_ns, _MAX_NS), -_MAX_NS)
    return Item(kind, path, stat.S_IMODE(status.st_mode), mtime_ns, size, digest, text)


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_ino:x} {status.st_size:x} {status.st_mtime_ns:x} {status.st_ctime_ns:x}"
