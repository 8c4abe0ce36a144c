"""What must be saved before git discards work, or drops a stash, a branch or a worktree."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence

from sigil_hook_cli.backups.model import ItemKind, Plan, Ready, TooLarge, Wanted
from sigil_hook_cli.backups.repositories.git_records import Found, as_ready
from sigil_hook_cli.backups.repositories.git_repository import SUBMODULE_MODE, Repository
from sigil_hook_cli.backups.repositories.git_saved_refs import Ref, branch_settings, now_ns
from sigil_hook_cli.backups.repositories.git_staging import index_of
from sigil_hook_cli.backups.repositories.git_stashes import STASH, stashes_of
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.git_process import GitFailed
from sigil_hook_cli.facts.paths import Resolver, is_within
from sigil_hook_cli.facts.refs import BRANCHES
from sigil_hook_cli.facts.stakes import uncommitted_in
from sigil_hook_cli.facts.work import FILES, Work
from sigil_hook_cli.guard.model.effects import GIT_LOSSES, Effect, Kind
from sigil_hook_cli.guard.model.text import is_exact, is_known

_MARKER = re.compile("[\ufdd0-\ufdef]")
_STAGES = re.compile(r"\0(?:rm\0|mv\0|checkout\0(?!--\0)|--staged|-[a-zA-Z]*S)")
_WAY_OUT = "Fix that, or set enabled = false under [backups]."


def git_plan(effects: Sequence[Effect], paths: Resolver, deadline: float) -> Plan:
    """Return the plan for effects of the kinds in GIT_LOSSES. Raises TooLarge, or a Denial.

    Here a wanted folder stands for all that is in it. `plan_for` lists that, within the limits.
    Of a plain deletion or write, only what git loses is planned: index entries, and a linked
    worktree's registration.
    """
    planner = _Planner(effects, paths, deadline)
    try:
        for effect in effects:
            planner.add(effect)
        return planner.plan()
    except GitFailed as cause:
        text = f"What this call would destroy cannot be backed up: {cause}. {_WAY_OUT}"
        raise Denial(Code.BACKUP_FAILED, text) from cause


class _Tree:
    """What a call does to one work tree. Its paths are relative to the root, which is "."."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.unstaged: list[str] = []  # below these, what is staged may go
        self.touched: list[str] = []  # the index entries at or below these change
        self.replaced: list[str] = []  # these get another commit's entries
        self.is_required = False
        self.refs: dict[str, Ref] = {}
        self.drops_stashes = False
        self.is_removed = False
        self._commits: dict[str, str] = {}

    def commit_of(self, revision: str | None) -> str:
        if revision is None or not is_exact(revision):
            return ""
        if revision not in self._commits:
            self._commits[revision] = self.repository.commit_of(revision)
        return self._commits[revision]

    def may_switch_to(self, commit: str) -> None:
        """Note HEAD, since the files that are saved belong with the branch that it is on."""
        if head := self.repository.value_of("HEAD"):
            branch = self.repository.branch()
            self.refs.setdefault("HEAD", Ref("HEAD", head, now_ns(), commit, False, branch))

    def relative(self, path: str) -> str:
        return path[len(self.repository.root) + 1 :] or "."


class _Planner:
    def __init__(self, effects: Sequence[Effect], paths: Resolver, deadline: float) -> None:
        self._effects = effects
        self._paths = paths
        self._deadline = deadline
        self._trees: dict[str, _Tree] = {}
        self._edited: list[Wanted] = []  # these go first, if not all can be saved
        self._others: list[Wanted] = []
        self._dropped: set[str] = set()

    def add(self, effect: Effect) -> None:
        if effect.kind == Kind.REMOVE_WORKTREE or effect.kind not in GIT_LOSSES:
            self._add_worktrees(effect)
        place = self._place(effect)
        tree = self._tree_around(place)
        if tree is None:
            if effect.kind == Kind.RISK and not effect.loss.is_in_the_way:
                self._others.append(Wanted(place, is_required=False))
        elif effect.kind == Kind.DROP_REF:
            self._add_refs(tree, effect)
        elif tree.repository.is_bare:
            return
        elif effect.loss.is_in_the_way:
            with contextlib.suppress(GitFailed, TooLarge):  # it seldom hits anything
                self._add_in_the_way(tree, effect.loss.revision)
        elif effect.kind == Kind.DISCARD:
            self._add_work(tree, place, effect, is_required=True)
        elif effect.kind == Kind.RISK:
            try:
                self._add_work(tree, place, effect, is_required=False)
            except (GitFailed, TooLarge):
                self._others.append(Wanted(place, is_required=False))
        elif effect.kind not in GIT_LOSSES and _may_stage(effect):
            tree.touched.append(tree.relative(place))
            tree.is_required = True

    def plan(self) -> Plan:
        by_repository: dict[str, list[_Tree]] = {}
        for tree in self._trees.values():
            by_repository.setdefault(tree.repository.common, []).append(tree)
        ready: list[Ready] = []
        for trees in by_repository.values():
            try:
                found = [each for tree in trees for each in self._found_in(tree)]
                refs = [ref for tree in trees for ref in tree.refs.values()]
                kept = {ref.destination for ref in refs if ref.name in self._dropped} - {""}
                ready += as_ready(found, self._dropped, kept) if found else []
            except (GitFailed, TooLarge):
                if any(tree.is_required for tree in trees):
                    raise
        return Plan(list(dict.fromkeys([*self._edited, *self._others])), ready)

    def _place(self, effect: Effect) -> str:
        """Return the real path that an effect's target is at or below."""
        target = effect.target
        if gap := _MARKER.search(target):
            folder = target[: gap.start()].rpartition("/")[0]
            return self._paths.real(folder or self._paths.cwd)
        folder, _, name = target.rpartition("/")
        if (effect.kind in GIT_LOSSES and os.path.isdir(target)) or name in ("", ".", ".."):
            return self._paths.real(target)
        return f"{self._paths.real(folder or '/').rstrip('/')}/{name}"  # git follows no link

    def _tree_around(self, place: str) -> _Tree | None:
        # A repository that spans the home folder, or a bare one, counts only if it is the target.
        is_root = os.path.lexists(f"{place}/.git") or os.path.isdir(f"{place}/refs/heads")
        root = place if is_root else self._paths.repository_around(place)
        if root is not None and root not in self._trees:
            repository = Repository(root, self._paths.home, self._deadline)
            if not repository.exists():
                return None
            self._trees[root] = _Tree(repository)
        return None if root is None else self._trees[root]

    def _add_work(self, tree: _Tree, place: str, effect: Effect, is_required: bool) -> None:
        root, loss = tree.repository.root, effect.loss
        tree.is_required |= is_required
        tree.drops_stashes |= Work.STASHES in loss.work
        if loss.work & FILES:
            found = uncommitted_in(self._paths, root, [place], loss.work)
            self._edited += [Wanted(path, is_required) for path in found.edited]
            self._others += [Wanted(path, is_required) for path in found.untracked + found.ignored]
            if found.edited and _is_by_git(effect):
                tree.unstaged.append(tree.relative(place))
        if loss.revision is None:
            return
        commit = tree.commit_of(loss.revision)
        if not commit:  # it may yet be fetched, and then any untracked file may be in its way
            found = uncommitted_in(self._paths, root, [place], Work.UNTRACKED)
            self._others += [Wanted(path, is_required=False) for path in found.untracked]
        elif commit != tree.repository.value_of("HEAD"):
            self._add_replaced(tree, tree.relative(place), commit, is_required)

    def _add_replaced(self, tree: _Tree, place: str, commit: str, is_required: bool) -> None:
        """Add what another commit's files replace, and the HEAD that may move to that commit."""
        repository = tree.repository
        for change in repository.changes("diff-index", "--cached", commit, "--", place):
            tree.replaced.append(change.path)
            path = repository.on_disk(change.path)
            if path and not change.new.startswith(SUBMODULE_MODE):
                self._others.append(Wanted(path, is_required))
        if place == ".":
            tree.may_switch_to(commit)

    def _add_in_the_way(self, tree: _Tree, revision: str | None) -> None:
        """Add what lies, untracked, where a commit has a file."""
        repository = tree.repository
        # Git makes a branch that only the remote has.
        commit = tree.commit_of(revision) or tree.commit_of(f"origin/{revision}")
        if not commit or commit == repository.value_of("HEAD"):
            return
        for change in repository.changes("diff-index", "--cached", "--diff-filter=D", commit, "--"):
            path = repository.on_disk(change.path)
            if path and not change.old.startswith(SUBMODULE_MODE):
                self._others.append(Wanted(path, is_required=False))

    def _add_refs(self, tree: _Tree, effect: Effect) -> None:
        repository, name = tree.repository, effect.loss.ref or "HEAD"
        tree.is_required = True
        if name == STASH:
            tree.drops_stashes = True
        elif name == "HEAD":
            self._add_move(tree, effect)
        else:
            values = _matching(repository, name)
            settings = branch_settings(repository) if values else {}
            destination = tree.commit_of(effect.loss.revision) if values else ""
            if destination and {"checkout", "switch"} & set(effect.program):
                tree.may_switch_to(destination)
            for each, value in values.items():
                own = settings.get(each, [])
                tree.refs[each] = Ref(each, value, now_ns(), destination, is_exact(name), "", own)
                self._dropped.add(each)
                if each.startswith(BRANCHES):  # a push that deletes it there often follows
                    self._dropped.add(each.replace(BRANCHES, "refs/remotes/origin/", 1))

    def _add_move(self, tree: _Tree, effect: Effect) -> None:
        """Add the current branch, or the detached HEAD."""
        repository = tree.repository
        name, value = repository.branch() or "HEAD", repository.value_of("HEAD")
        if not value:
            return
        moves = [x for x in self._effects if x.loss.ref == "HEAD" and x.target == effect.target]
        revisions = {each.loss.revision for each in moves}
        # After one move, the revision of the next means another commit.
        destination = tree.commit_of(*revisions) if len(revisions) == 1 else ""
        tree.refs[name] = Ref(name, value, now_ns(), destination, destination != value)
        self._dropped.add(name)

    def _add_worktrees(self, effect: Effect) -> None:
        """Add the linked worktrees that go with a target, and for git's own command their files."""
        target, place = effect.target, self._place(effect)
        is_gits = effect.kind == Kind.REMOVE_WORKTREE
        if not is_gits and not (effect.kind == Kind.DELETE and effect.recursive):
            return
        around = filter(None, map(self._tree_around, [place, *self._paths.roots[:1]]))
        linked = sorted({path for tree in around for path in tree.repository.linked()})
        hit = [path for path in linked if is_within(path, place)]
        if is_gits and is_exact(target):  # git also takes the end of a worktree's path
            name = os.path.basename(place)
            hit = [place] if place in linked else [x for x in linked if x.endswith(f"/{name}")]
        elif is_gits and not is_known(target):
            hit = hit or linked
        for path in hit:
            is_there = os.path.isfile(f"{path}/.git") and not self._paths.is_temporary(path)
            if is_there and (tree := self._tree_around(path)):
                tree.is_removed = tree.is_required = True
                if is_gits:
                    self._add_worktree_files(path, is_sure=is_exact(target))

    def _add_worktree_files(self, root: str, is_sure: bool) -> None:
        if not is_sure:  # so only its work is required
            found = uncommitted_in(self._paths, root, [root], FILES)
            self._edited += [Wanted(path) for files in found for path in files]
            self._edited.append(Wanted(f"{root}/.git"))
        self._others.append(Wanted(root, is_sure))

    def _found_in(self, tree: _Tree) -> Iterator[Found]:
        repository = tree.repository
        if tree.is_removed:
            from sigil_hook_cli.backups.repositories.git_worktrees import (
                worktree_of,  # zipfile is slow to load
            )

            yield Found(ItemKind.WORKTREE, repository, *worktree_of(repository))
        for name in sorted(tree.refs):  # HEAD first, while it shows where the call took it
            yield Found(ItemKind.REF, repository, tree.refs[name])
        for stash in stashes_of(repository) if tree.drops_stashes else ():
            yield Found(ItemKind.STASH, repository, stash)
        moved = tree.refs.get(repository.branch()) or tree.refs.get("HEAD")
        # A branch that moves back takes the index along, for all but what was staged.
        touched = tree.touched + ([] if moved and moved.name != "HEAD" else tree.replaced)
        if (tree.unstaged or touched) and not tree.is_removed:
            destination = moved.destination if moved else None
            if index := index_of(repository, tree.unstaged, touched, destination):
                yield Found(ItemKind.INDEX, repository, index)


def _is_by_git(effect: Effect) -> bool:
    return bool(effect.program) and effect.program[0].rpartition("/")[2] == "git"


def _may_stage(effect: Effect) -> bool:
    """Tell whether git changes the index with a file. `git restore FILE` is spared the question."""
    return _is_by_git(effect) and _STAGES.search("\0".join(effect.program)) is not None


def _matching(repository: Repository, name: str) -> dict[str, str]:
    """Return the ids of the refs that a full name may mean."""
    if is_exact(name):
        value = repository.value_of(name)
        return {name: value} if value else {}
    start = _MARKER.split(name)[0]
    return {
        each: value
        for each, value in repository.refs().items()
        if each.startswith(start) and each != STASH
    }
