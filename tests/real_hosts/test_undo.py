"""Work that the real Claude Code destroys comes back."""

import os
import subprocess

import pytest

from tests.real_hosts.claude import Claude, bash
from tests.support import scene

FORMS = pytest.mark.parametrize("form", ["install", "install --attached"])


@pytest.fixture
def claude(user, form):
    scene.build(user.home, {})
    claude = Claude(user)
    assert user.run(*form.split(), "claude-code").returncode == 0
    return claude


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path: (path.read_bytes(), path.stat().st_mode) for path in files}


@FORMS
def test_a_deleted_folder_comes_back(claude, user):
    source = user.project / "src"
    (source / "tool.bin").write_bytes(os.urandom(300_000))
    (source / "tool.bin").chmod(0o750)
    before = contents(source)
    claude.drive([bash("rm -rf src")], mode="bypassPermissions")
    assert not source.exists()
    assert user.run("undo", "last", "--yes").returncode == 0
    assert contents(source) == before


@FORMS
@pytest.mark.parametrize("what", ["last", "notes.md"])
def test_a_file_that_an_opaque_program_deleted_comes_back(claude, user, what):
    code = b'#include <stdio.h>\nint main(void) { return remove("notes.md"); }'
    subprocess.run(["cc", "-xc", "-", "-o", user.home / "tidy"], input=code, check=True)
    # A model takes seconds between calls, and the scripted one none.
    stamps = user.ledger.with_name("background-saves")
    (user.home / "pause").write_text(f"#!/bin/sh\nsleep 2; flock {stamps}/* true\n")
    (user.home / "pause").chmod(0o755)
    claude.drive([bash("~/pause"), bash("~/tidy")], mode="bypassPermissions")
    assert not (user.project / "notes.md").exists()
    assert user.run("undo", what, "--yes").returncode == 0
    assert (user.project / "notes.md").read_text() == scene.WORK
