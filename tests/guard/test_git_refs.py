"""Telling a branch from a folder of the same name, from git's own files."""

import os

import pytest

from sigil_hook_cli.facts.paths import Resolver
from tests.support.guarded import PROJECT, rules_for


@pytest.fixture
def root(tmp_path):
    (tmp_path / ".git/refs/heads/feature").mkdir(parents=True)
    (tmp_path / ".git/refs/heads/docs").write_text("0" * 40 + "\n")
    (tmp_path / ".git/packed-refs").write_text("0" * 40 + " refs/tags/site\n")
    return tmp_path


def resolver(root, facts=None):
    return Resolver(str(root), "/home/dev", str(root), facts)


@pytest.mark.parametrize("name", ["docs", "site"])
def test_loose_and_packed_refs_are_found(root, name):
    assert resolver(root).has_ref(str(root), name)


@pytest.mark.parametrize(
    "name", ["", ".", "docs/", "./docs", "feature", "sit", "../../packed-refs"]
)
def test_other_names_are_no_refs(root, name):
    assert not resolver(root).has_ref(str(root), name)


def test_a_worktree_shares_its_repositorys_refs(root):
    record = root / ".git/worktrees/w"
    record.mkdir(parents=True)
    (record / "commondir").write_text("../..\n")
    (root / "w").mkdir()
    (root / "w/.git").write_text(f"gitdir: {record}\n")
    assert resolver(root).has_ref(str(root / "w"), "docs")


def test_a_pipe_is_not_waited_for(root):
    (root / ".git/packed-refs").unlink()
    os.mkfifo(root / ".git/packed-refs")
    assert not resolver(root).has_ref(str(root), "site")


def test_the_answer_is_recorded(root):
    live = resolver(root)
    live.has_ref(str(root), "docs")
    (root / ".git/refs/heads/docs").unlink()
    assert resolver(root, live.facts).has_ref(str(root), "docs")


@pytest.mark.parametrize(("name", "rules"), [("docs", []), ("docs/", ["git.discard"])])
def test_checkout_prefers_a_branch_to_a_folder(name, rules, monkeypatch):
    monkeypatch.setattr(Resolver, "has_ref", lambda _, *asked: asked == (PROJECT, "docs"))
    assert rules_for(f"git checkout {name}") == rules
