"""From an effect to the rule that it breaks, if any."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.facts.paths import Resolver, is_within
from sigil_hook_cli.guard import deletion, patterns, places, secrets
from sigil_hook_cli.guard.deletion import Loss
from sigil_hook_cli.guard.effects import PATH_KINDS, Effect, Kind
from sigil_hook_cli.guard.places import Places
from sigil_hook_cli.guard.policy import GuardPolicy


class Rule(NamedTuple):
    code: Code
    family: str  # one that is not in FAMILIES cannot be switched off
    reason: str


DELETE = Rule(Code.GUARD_DELETE, "deletion", "")
UNKNOWN_TARGET = Rule(Code.GUARD_UNKNOWN_TARGET, "deletion", "The target cannot be worked out")
DISK = Rule(Code.GUARD_DISK, "deletion", "That destroys all that is on the device")
DISCARD = Rule(Code.GUARD_DISCARD, "git", "Git cannot bring that work back")
REMOTE = Rule(Code.GUARD_REMOTE_HISTORY, "git", "Other people's commits could be lost")
SECRET = Rule(Code.GUARD_SECRET, "secrets", "That holds secrets")
DOWNLOAD = Rule(Code.GUARD_DOWNLOAD, "downloads", "Nobody has seen that code")
PERSIST = Rule(Code.GUARD_PERSISTENCE, "persistence", "That takes effect after this session")
DATABASE = Rule(Code.GUARD_DATABASE, "infrastructure", "The data cannot be brought back")
DESTROY = Rule(Code.GUARD_INFRASTRUCTURE, "infrastructure", "That cannot be undone")
PROTECTED = Rule(Code.GUARD_PROTECTED_PATH, "settings", "The operator protects that path")
SELF = Rule(Code.GUARD_SELF_PROTECTION, "self-protection", "That belongs to the guard")

_BY_KIND = {
    Kind.RUN_DOWNLOAD: DOWNLOAD,
    Kind.REWRITE_REMOTE: REMOTE,
    Kind.WIPE_DISK: DISK,
    Kind.REVEAL_SECRET: SECRET,
    Kind.PERSIST: PERSIST,
    Kind.DROP_DATA: DATABASE,
    Kind.DESTROY: DESTROY,
    Kind.OPERATE: SELF,
}
CHANGES = (Kind.WRITE, Kind.DELETE, Kind.MOVE, Kind.PERMIT)


class Rules:
    """The rules for one call. Each list of places is resolved once, and only if it is needed."""

    def __init__(self, paths: Resolver, policy: GuardPolicy) -> None:
        self._paths = paths
        self._policy = policy

    def first_broken(self, effect: Effect) -> Rule | None:
        is_path = effect.kind in PATH_KINDS
        for rule in self._path_rules(effect) if is_path else [_BY_KIND.get(effect.kind)]:
            if rule and rule.family not in self._policy.off:
                return rule
        return None

    @cached_property
    def _permitted(self) -> Places:
        return Places(self._policy.permit, self._paths)

    @cached_property
    def _start_up(self) -> Places:
        return Places(places.start_up_files(self._paths), self._paths)

    @cached_property
    def _unreadable(self) -> list[tuple[Places, Rule]]:
        secret, private = self._policy.secret, self._policy.private
        return [(Places(secret, self._paths), PROTECTED), (Places(private, self._paths), SELF)]

    @cached_property
    def _unchangeable(self) -> list[tuple[Places, Rule]]:
        ours = Places(self._policy.installed + places.host_settings(self._paths), self._paths)
        protected = Places(self._policy.protect, self._paths)
        return [*self._unreadable, (protected, PROTECTED), (ours, SELF)]

    def _path_rules(self, effect: Effect) -> Iterator[Rule]:
        forms = places.forms(effect, self._paths)
        folders = [patterns.split_pattern(path)[0] for path in forms]
        if not self._permitted.contain(folders[-1]):
            yield from self._family_rules(effect, forms)
        if effect.kind == Kind.DISCARD:
            return
        is_change = effect.kind in CHANGES
        for path, folder in zip(forms, folders, strict=True):
            for guarded, rule in self._unchangeable if is_change else self._unreadable:
                if not guarded.are_near(folder):
                    continue
                if guarded.contain(path) or self._reaches_down(effect, path, guarded):
                    yield rule
            if is_change and places.is_other_projects_settings(path, self._paths):
                yield SELF

    def _family_rules(self, effect: Effect, forms: list[str]) -> Iterator[Rule]:
        kind, paths = effect.kind, self._paths
        if kind in (Kind.DELETE, Kind.MOVE):
            loss = deletion.loss(effect, forms[-1], paths)
            if loss == Loss.UNKNOWN:
                yield UNKNOWN_TARGET
            elif loss != Loss.NONE:
                yield DELETE._replace(reason=f"That would remove {loss.value}")
        if kind == Kind.DISCARD and not places.is_temporary(forms[-1], paths):
            yield DISCARD
        for path in forms:
            if kind in CHANGES and places.DEVICE.match(path):
                yield DISK
            is_edit = kind in CHANGES and kind != Kind.PERMIT
            if is_edit and (places.starts_up(path, paths) or self._start_up.contain(path)):
                yield PERSIST
            if kind in (Kind.READ, Kind.SEARCH):
                whole = effect.recursive and kind == Kind.READ
                homes = places.both(paths.home, paths)
                if any(secrets.is_secret(path, home, whole=whole) for home in homes):
                    yield SECRET

    def _reaches_down(self, effect: Effect, folder: str, guarded: Places) -> bool:
        """Whether an effect on a folder reaches a guarded place inside it."""
        paths = self._paths
        if not (effect.kind == Kind.PERMIT or effect.recursive or folder.endswith("**")):
            return False
        is_wide = is_within(paths.project, patterns.split_pattern(folder)[0])
        if is_wide and effect.kind in (Kind.SEARCH, Kind.WRITE):
            return False  # it sweeps the whole project, or more, and is not aimed at the place
        for place in guarded.held_by(folder):
            is_parent = folder == posixpath.dirname(place) and not is_wide
            if effect.kind == Kind.WRITE and not is_parent:
                continue  # a tree copied over a folder further up may well not have that file
            # A project that has no settings for a host cannot lose them.
            if is_parent or not is_within(place, paths.project) or paths.exists(place):
                return True
        return False
