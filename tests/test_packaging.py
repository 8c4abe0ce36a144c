"""The program runs when it is installed away from the checkout, and needs no compiler."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from scripts import check_wheels
from scripts.check_wheels import Target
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


def test_the_readme_names_the_pythons_that_ci_checks():
    readme = " ".join((ROOT / "README.md").read_text().split())
    [everywhere] = re.findall(r"from wheels alone with Python (.*?), on macOS", readme)
    [exceptions] = re.findall(r"On musl with aarch64, Python (.*?) need", readme)
    assert tuple(re.findall(r"3\.\d+", everywhere)) == check_wheels.PYTHONS
    assert tuple(re.findall(r"3\.\d+", exceptions)) == check_wheels.WITHOUT_MUSL_AARCH64
    assert f"glibc 2.{check_wheels.GLIBC}" in readme
    for python, minor in check_wheels.NEWER_GLIBC.items():
        assert f"2.{minor} for {python}" in readme
    assert "\nmake wheels\n" in (ROOT / ".ci/run").read_text()


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Leaves pip no packages but those that the test makes."""
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))

    def publish(name, platform="any", requires=()):
        fields = ["Metadata-Version: 2.1", f"Name: {name}", "Version: 1"]
        fields += ["Provides-Extra: more", *(f"Requires-Dist: {each}" for each in requires)]
        with zipfile.ZipFile(tmp_path / f"{name}-1-py3-none-{platform}.whl", "w") as wheel:
            wheel.writestr(f"{name}-1.dist-info/METADATA", "\n".join(fields))
            wheel.writestr(f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0")

    return publish


def test_the_check_of_wheels_fails_where_one_is_missing(publish, tmp_path, monkeypatch, capsys):
    publish("direct", requires=["compiled"])
    for platform in ["macosx_10_9_universal2", "manylinux2014_x86_64", "manylinux_2_39_aarch64"]:
        publish("compiled", platform)
    publish("compiled", "musllinux_1_1_x86_64")
    (tmp_path / "pyproject.toml").write_text('project.dependencies = ["direct"]')
    monkeypatch.setattr(sys, "argv", ["check_wheels.py", str(tmp_path / "pyproject.toml")])
    monkeypatch.setattr(check_wheels, "PYTHONS", ["3.12"])
    assert check_wheels.main() == 1
    failed = re.findall(r"3\.12 (.*) FAILED", capsys.readouterr().out)
    assert failed == ["glibc aarch64", "musl aarch64"]


def test_the_check_of_wheels_reads_markers_as_the_target_would(publish, tmp_path):
    def problem(python, *dependencies):
        return check_wheels.problem(Target(python, "musl", "x86_64"), dependencies, tmp_path)

    late = 'late; python_version >= "3.99"'
    publish("direct", requires=[late + ' and extra == "more"'])
    assert problem("3.12", "direct[more]", late) is None
    assert problem("3.99", "direct") is None
    assert "late" in problem("3.99", late)
    assert "late" in problem("3.99", "direct[more]")
    publish("late")
    assert problem("3.99", "direct[more]") is None
