"""The program runs when it is installed away from the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.support.user import ROOT, code_of

SOURCES = ["pyproject.toml", "README.md", "LICENSE", "manifests", "sigil_hook_cli"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_elsewhere(user, tmp_path, source):
    def run(*command):
        subprocess.run(command, check=True, cwd=tree, capture_output=True)

    tree, target = tmp_path / "tree", tmp_path / "target"
    tree.mkdir()
    run("cp", "-R", *(ROOT / name for name in SOURCES), ".")
    pip = [sys.executable, "-m", "pip", "--no-cache-dir"]
    bare = ["--no-deps", "--no-build-isolation"]
    if source == "git":
        run("git", "init")
        run("git", "add", ".")
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", ".")
        package = f"git+file://{tree}"
    else:
        run(*pip, "wheel", *bare, ".")
        [package] = tree.glob("*.whl")
    run(*pip, "install", *bare, "--target", target, package)
    shutil.rmtree(tree)

    options = {"hook": [target / "bin/sigil-hook"], "env": {"PYTHONPATH": str(target)}}
    assert user.warm_up(**options).program == str(target / "sigil_hook_cli")
    assert user.hook(user.bash("ls"), **options) is None
    denial = user.hook(user.payload("Write", {"file_path": "/etc/hosts"}), **options)
    assert code_of(denial) == "SIGIL_POLICY_VIOLATION_BLOCKED_PATH"
