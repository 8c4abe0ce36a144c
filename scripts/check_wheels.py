"""Checks that the dependencies install from wheels alone on each platform that the README names.

Usage: check_wheels.py [PYPROJECT]

`pip download` picks wheels for another platform, but evaluates environment markers for the
interpreter that runs it. So we evaluate them for the target as well, and ask again for whatever
pip left out. What only the running interpreter needs is still asked for: that can only fail us.
"""

import itertools
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import PathDistribution
from pathlib import Path
from typing import NamedTuple
from zipfile import Path as ZipPath

from packaging.requirements import Requirement
from packaging.tags import mac_platforms
from packaging.utils import canonicalize_name

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
WITHOUT_MUSL_AARCH64 = ("3.14", "3.15")  # tree-sitter has no such wheels
GLIBC = 28
NEWER_GLIBC = {"3.15": 39}  # for orjson
MACOS = (11, 0)


class Target(NamedTuple):
    python: str
    system: str
    machine: str

    def platforms(self) -> list[str]:
        """List every tag that the oldest supported system accepts: pip infers only some."""
        if self.system == "macos":
            return list(mac_platforms(MACOS, self.machine))
        if self.system == "musl":
            return [f"musllinux_1_{minor}_{self.machine}" for minor in (2, 1)]
        minors = range(NEWER_GLIBC.get(self.python, GLIBC), 4, -1)
        names = [*(f"manylinux_2_{minor}" for minor in minors), "manylinux2014"]
        return [f"{name}_{self.machine}" for name in names]

    def needs(self, requirement: Requirement, extras: set[str]) -> bool:
        is_mac = self.system == "macos"
        environment = {
            "python_version": self.python,
            "python_full_version": f"{self.python}.0",
            "implementation_version": f"{self.python}.0",
            "sys_platform": "darwin" if is_mac else "linux",
            "platform_system": "Darwin" if is_mac else "Linux",
            "platform_machine": self.machine,
        }
        marker = requirement.marker
        return not marker or any(marker.evaluate(environment | {"extra": x}) for x in {"", *extras})


def targets() -> Iterator[Target]:
    systems = [("macos", "arm64"), *itertools.product(("glibc", "musl"), ("x86_64", "aarch64"))]
    for python, system in itertools.product(PYTHONS, systems):
        if system != ("musl", "aarch64") or python not in WITHOUT_MUSL_AARCH64:
            yield Target(python, *system)


def problem(target: Target, dependencies: list[str], cache: Path) -> str | None:
    """Return pip's complaint, if `dependencies` cannot all be had as wheels for `target`."""
    wanted = _applicable(target, dependencies, set())
    while True:
        with tempfile.TemporaryDirectory() as folder:
            result = _download(target, wanted, folder, cache)
            if result.returncode:
                return result.stderr.strip()
            wheels = dict(map(_metadata, Path(folder).glob("*.whl")))
        unmet = list(_unmet(target, wanted, wheels))
        if not unmet:
            return None
        wanted += unmet


def _applicable(target: Target, lines: list[str], extras: set[str]) -> list[Requirement]:
    """Return the requirements that hold on `target`, without the markers that would mislead pip."""
    requirements = [each for each in map(Requirement, lines) if target.needs(each, extras)]
    for requirement in requirements:
        requirement.marker = None
    return requirements


def _download(
    target: Target, wanted: list[Requirement], folder: str, cache: Path
) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
    command += ["--only-binary=:all:", "--implementation=cp", f"--python-version={target.python}"]
    command += [f"--platform={platform}" for platform in target.platforms()]
    command += [f"--dest={folder}", f"--cache-dir={cache}", *map(str, wanted)]
    return subprocess.run(command, capture_output=True, text=True)


def _metadata(wheel: Path) -> tuple[str, tuple[str, list[str]]]:
    """Return a wheel's name, with its version and its requirements."""
    [folder] = (each for each in ZipPath(wheel).iterdir() if each.name.endswith(".dist-info"))
    package = PathDistribution(folder)
    return canonicalize_name(package.name), (package.version, package.requires or [])


def _unmet(
    target: Target, wanted: list[Requirement], wheels: dict[str, tuple[str, list[str]]]
) -> Iterator[Requirement]:
    """Follow the requirements as the target would, and yield those that `wheels` do not meet."""
    pending, seen = list(wanted), set(wanted)
    while pending:
        requirement = pending.pop()
        version, requires = wheels.get(canonicalize_name(requirement.name), (None, []))
        if version is None or not requirement.specifier.contains(version, prereleases=True):
            yield requirement
            continue
        new = set(_applicable(target, requires, requirement.extras)) - seen
        pending += new
        seen |= new


def main() -> int:
    project = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "pyproject.toml"
    dependencies = tomllib.loads(project.read_text())["project"]["dependencies"]
    failures = 0
    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(4) as pool:
        problems = pool.map(lambda target: problem(target, dependencies, Path(cache)), targets())
        for target, found in zip(targets(), problems, strict=True):
            print(*target, f"FAILED\n{found}" if found else "ok", flush=True)
            failures += bool(found)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
