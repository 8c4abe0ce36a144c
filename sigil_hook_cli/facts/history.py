"""The stashes and commits that only one repository has."""

import os

from sigil_hook_cli.facts.git_index import unwatched
from sigil_hook_cli.facts.git_process import Git
from sigil_hook_cli.facts.paths import is_within


def stashes_in(git: Git) -> int:
    """Count a repository's stashes. Raises GitFailed."""
    return int(git.run("rev-list", "--count", "-g", "--ignore-missing", "refs/stash", "--"))


def lost_with(git: Git, folder: str) -> tuple[int, int]:
    """Count the stashes and unpushed commits that would go with a folder. Raises GitFailed.

    The folder holds this work tree. Submodules count too.
    """
    if is_within(git.common, folder):
        # A rebase or merge keeps the stash that it made out of the list.
        set_aside = ("rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH")
        stashes = stashes_in(git) + sum(os.path.exists(f"{git.folder}/{x}") for x in set_aside)
        commits = _count(git, "--branches", *_own_tags(git), "--not", "--remotes")
    elif git.folder != git.common:  # a linked worktree: only a detached HEAD is its own
        stashes, commits = 0, _count(git, "--not", "--branches", "--tags", "--remotes")
    else:  # a submodule, whose history stays in the repository around it
        stashes = commits = 0
    for submodule in submodules_of(git):
        more_stashes, more_commits = lost_with(submodule, folder)
        stashes, commits = stashes + more_stashes, commits + more_commits
    return stashes, commits


def submodules_of(git: Git) -> list[Git]:
    """Return the submodules that are checked out. Raises GitFailed."""
    roots = dict.fromkeys(f"{git.root}/{x}" for x in unwatched(git, with_skipped=False).submodules)
    return [
        git.at(root)
        for root in roots
        if os.path.lexists(f"{root}/.git") and not os.path.islink(root)
    ]


def _count(git: Git, *revisions: str) -> int:
    return int(git.run("rev-list", "--count", "--ignore-missing", "HEAD", *revisions, "--"))


def _own_tags(git: Git) -> list[str]:
    """Return the tags that did not come with a clone, which packs the ones that it gets."""
    walk = os.walk(f"{git.common}/refs/tags")
    return [f"{folder[len(git.common) + 1 :]}/{x}" for folder, _, names in walk for x in names]
