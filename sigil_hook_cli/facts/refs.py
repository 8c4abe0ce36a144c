"""What HEAD and the refs name. Git's files answer where they can, which spares a process."""

import os
import re

from sigil_hook_cli.facts.git import start_of
from sigil_hook_cli.facts.git_process import Git, GitFailed

BRANCHES = "refs/heads/"
_SYMBOLIC = "ref: "
_MAX_READ_BYTES = 4 * 2**20
_MAX_LINKS = 5  # as git's own limit
_OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_PLAIN_NAME = re.compile(r"(?!.*\.\.)\w[\w./+-]*")
# Where git looks for a short name, in its order (gitrevisions(7)).
_PLACES = ("refs/{}", "refs/tags/{}", "refs/heads/{}", "refs/remotes/{}", "refs/remotes/{}/HEAD")


class Refs:
    """One work tree's refs. Methods raise GitFailed."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self.own, self.common = git.folder, git.common

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return self._git.run(*arguments, stdin=stdin)

    def text(self, *arguments: str, stdin: str = "") -> str:
        return os.fsdecode(self.run(*arguments, stdin=os.fsencode(stdin))).removesuffix("\n")

    def branch(self) -> str:
        """Return the full name of the branch that is checked out, or "" if HEAD is detached."""
        if self._has_reftable():
            name = self.text("branch", "--show-current")
            return name and BRANCHES + name
        head = read_text(f"{self.own}/HEAD").strip()
        return head.removeprefix(_SYMBOLIC) if head.startswith(_SYMBOLIC) else ""

    def value_of(self, name: str) -> str:
        """Return the id in HEAD or in a ref with this full name, or "" if there is none."""
        if self._has_reftable():
            return self._look_up(name)
        for _ in range(_MAX_LINKS):
            folder = self.own if name == "HEAD" else self.common
            value = read_text(f"{folder}/{name}").strip() or self._packed(name)
            if not value.startswith(_SYMBOLIC):
                return value if _OBJECT_ID.fullmatch(value) else ""
            name = value.removeprefix(_SYMBOLIC)
        return ""

    def commit_of(self, revision: str) -> str:
        """Return the commit that a revision names, or "" if git would find none."""
        if revision in ("HEAD", "@"):
            return self.value_of("HEAD")
        return self._plain_commit(revision) or self._look_up(f"{revision}^{{commit}}")

    def is_head(self, revision: str) -> bool:
        """Tell whether git's files alone show that a revision is the commit that is checked out."""
        commit = self._plain_commit(revision)
        return bool(commit) and commit == self.value_of("HEAD")

    def _plain_commit(self, name: str) -> str:
        """Return the commit that a branch's or tag's short name gives, or "" if git must say."""
        is_plain = _PLAIN_NAME.fullmatch(name) and not _OBJECT_ID.fullmatch(name)
        if not is_plain or os.path.isfile(f"{self.own}/{name}") or self._has_reftable():
            return ""
        for ref in (place.format(name) for place in _PLACES):
            if value := self.value_of(ref):
                is_branch = ref.startswith((BRANCHES, "refs/remotes/"))
                # A tag may be an object of its own.
                return value if is_branch or value == self.value_of("HEAD") else ""
        return ""

    def _has_reftable(self) -> bool:
        return os.path.isdir(f"{self.common}/reftable")

    def _packed(self, name: str) -> str:
        packed = start_of(f"{self.common}/packed-refs", _MAX_READ_BYTES)
        end = packed.find(os.fsencode(f" {name}\n"))
        if end < 0:
            return self._look_up(name) if len(packed) == _MAX_READ_BYTES else ""
        return os.fsdecode(packed[packed.rfind(b"\n", 0, end) + 1 : end])

    def _look_up(self, revision: str) -> str:
        try:
            value = self.text("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
        except GitFailed:
            self.run("rev-parse", "--git-dir")  # this fails too, unless the name was at fault
            return ""
        return value if _OBJECT_ID.fullmatch(value) else ""


def read_text(file: str) -> str:
    """Return one of git's small files, or "" if it is absent."""
    return os.fsdecode(start_of(file, _MAX_READ_BYTES))
