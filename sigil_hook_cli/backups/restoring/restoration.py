"""Carries out an undo. Its stages come in an order that loses nothing, wherever it is cut short.

1. Each content is checked against its digest.
2. All that will be replaced or removed is saved. If that fails, nothing has been touched.
3. Files go back one by one, then git's items, and last the folders' modes and times.

A step that fails is noted with its cause, and the others go on.
"""

import contextlib
import os
import stat
import tempfile
from collections.abc import Callable, Iterator, Sequence

from sigil_hook_cli.backups.model import MAX_BYTES, Item, ItemKind, Label, Plan, Wanted
from sigil_hook_cli.backups.repositories import git_items
from sigil_hook_cli.backups.restoring import placing
from sigil_hook_cli.backups.restoring.comparison import Difference, Step, status_at
from sigil_hook_cli.backups.store import Damaged, Store
from sigil_hook_cli.facts.paths import is_within
from sigil_hook_cli.settings.load import BackupSettings

# A saved file of this size is sparse. Reading it spells out every hole, and copying it skips them.
_MOSTLY_HOLES = 32 * MAX_BYTES


class Restoration:
    def __init__(
        self, store: Store, home: str, steps: Sequence[Step], *, may_replace: bool
    ) -> None:
        self._store, self._home = store, home
        self._files = sorted((x for x in steps if not x.is_gits()), key=lambda step: step.place)
        self._gits = sorted(
            filter(Step.is_gits, steps), key=lambda step: list(ItemKind).index(step.item.kind)
        )
        # By the path that stands in the way: it and all that it holds, as they were saved.
        self._in_the_way: dict[str, list[tuple[str, os.stat_result]]] = {}
        self.restored: list[Step] = []
        self.failures: dict[Step, str] = {}
        folders = {step.place for step in self._files if step.is_folder()}
        for step in filter(Step.matters, self._files):
            if not may_replace and (step.found or step.obstacle):
                self.failures[step] = "something else is already there, and was left alone"
            elif step.obstacle and step.obstacle not in folders and not _is_in_project(step):
                self.failures[step] = (
                    f"{step.obstacle} is no longer a folder, and undo follows no link."
                    " Restore it elsewhere with --to DIR"
                )

    def changes(self) -> list[Step]:
        """Return the steps that bring something back, less those that are known to fail."""
        steps = [*self._files, *self._gits]
        return [step for step in steps if step.matters() and step not in self.failures]

    def verify(self, advance: Callable[[Step], None]) -> None:
        for step in self.changes():
            if step.item.kind == ItemKind.FILE:
                with self._noting_failure(step):
                    self._check(step.item)
            advance(step)

    def save_replaced(self, label: Label, settings: BackupSettings) -> int | None:
        """Back up what will be replaced, and return that backup's id. It raises if it cannot."""
        paths = []
        for step in self.changes():
            blocker = step.obstacle or (step.place if _must_clear(step) else "")
            if blocker and blocker not in self._in_the_way:
                self._in_the_way[blocker] = list(_tree(blocker))
                paths += [path for path, _ in self._in_the_way[blocker]]
            elif step.found:
                paths.append(step.place)
        ready = git_items.replaced_by([step.item for step in self._gits], self._home)
        plan = Plan([Wanted(path) for path in dict.fromkeys(paths)], ready)
        return None if plan.is_empty() else self._store.save(label, plan, settings)

    def put_back(self, advance: Callable[[Step], None]) -> None:
        for step in self._files:
            if step.matters() and step not in self.failures:
                with self._noting_failure(step):
                    self._put(step)
                    self.restored.append(step)
                advance(step)
            elif step.difference == Difference.TIME and not step.is_folder():
                with contextlib.suppress(OSError, placing.Changed):  # no work is lost by it
                    placing.set_time(step.item, step.place, step.found)
        for step in self._gits:
            with self._noting_failure(step):
                # Asked again, as the files and the items before it change the answer.
                if git_items.differs(step.item, self._home):
                    git_items.restore(step.item, self._store, self._home)
                    self.restored.append(step)
                elif step.matters():
                    self.restored.append(step)
        for step in reversed(self._files):
            if step.is_folder() and step not in self.failures:
                with self._noting_failure(step) if step.matters() else contextlib.suppress(OSError):
                    placing.finish_folder(step.item, step.place)
        self.restored = [step for step in self.restored if step not in self.failures]

    def _check(self, item: Item) -> None:
        if item.size > _MOSTLY_HOLES:
            with tempfile.TemporaryFile(dir=self._store.folder) as scratch:
                self._store.write_to(item, scratch.fileno())
        else:
            for _ in self._store.chunks(item):
                pass

    def _put(self, step: Step) -> None:
        for path, status in reversed(self._in_the_way.pop(step.obstacle or step.place, [])):
            placing.remove(path, status)
        if not step.is_folder():
            expected = None if _must_clear(step) else step.found
            placing.put(self._store, step.item, step.place, expected)
        elif step.difference != Difference.MODE:
            placing.make_folder(step.item, step.place)

    @contextlib.contextmanager
    def _noting_failure(self, step: Step) -> Iterator[None]:
        try:
            yield
        except Damaged:
            self.failures[step] = "its saved copy is damaged"
        except placing.Changed:
            self.failures[step] = "it changed just now, and was left alone"
        except git_items.NotRestored as cause:
            self.failures[step] = str(cause)
        except OSError as error:
            self.failures[step] = error.strerror or str(error)


def _must_clear(step: Step) -> bool:
    """Tell whether the place must be emptied first, since no rename swaps a file and a folder."""
    if step.difference != Difference.KIND or step.found is None:
        return False
    return step.is_folder() or stat.S_ISDIR(step.found.st_mode)


def _is_in_project(step: Step) -> bool:
    """Tell whether the obstacle is. A link further up, as for a moved project, is there to stay."""
    project = os.path.realpath(step.backup.label.project)
    return step.obstacle != project and is_within(step.obstacle, project)


def _tree(top: str) -> Iterator[tuple[str, os.stat_result]]:
    """Yield a path and all that is below it, each folder before its contents."""
    waiting = [top]
    while waiting:
        path = waiting.pop()
        if status := status_at(path):
            yield path, status
            if stat.S_ISDIR(status.st_mode):
                waiting += [f"{path}/{name}" for name in os.listdir(path)]
