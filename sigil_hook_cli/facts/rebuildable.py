"""Folders that a tool makes again. A name alone does not make one.

A folder is rebuildable if it is a well-known cache or holds a valid CACHEDIR.TAG. One with the name
of a build folder is, if git ignores it or the tool has left its mark there. A folder in which git
tracks files never is, and nor is a repository, wherever it lies, outside a well-known cache.
"""

import functools
import os
import posixpath
import re

from sigil_hook_cli.facts.caches import is_known_cache
from sigil_hook_cli.facts.git import start_of

_SIGNATURE = b"Signature: 8a477f597d28d172789f06886806bc55"
_SECONDS_FOR_GIT = 1.0

# With these names it is enough that git ignores the folder.
_BUILT = re.compile(
    r"""node_modules | bower_components | jspm_packages | __pycache__ | __pypackages__ | \.?venv
    | \.?build | _build | dist | target | coverage | htmlcov | _site | storybook-static
    | DerivedData | dist-newstyle | elm-stuff | zig-out | \.?zig-cache | cmake-build-.+
    | .+\.egg-info
    | \.(?: angular | astro | cache | cxx | dart_tool | docusaurus | eggs | expo | gradle
        | hypothesis | (?:mypy|pytest|ruff)_cache
        | next | nox | nuxt | nx | nyc_output | output | parcel-cache | pnpm-store | sass-cache
        | stack-work | svelte-kit | swc | terraform | tox | turbo | vite
    )""",
    re.VERBOSE,
)
# People also keep their own files under these names, so a tool's manifest must lie beside them too.
_BUILT_BESIDE = {
    "bin": (".csproj", ".fsproj", "go.mod"),
    "obj": (".csproj", ".fsproj", "Makefile"),
    "out": ("package.json", "build.gradle", "build.gradle.kts", "pom.xml", "foundry.toml", ".gn"),
    "deps": ("mix.exs",),
    "Pods": ("Podfile",),
    "vendor": ("composer.json", "go.mod", "Gemfile"),
}
# Any one of these files shows that a tool made the folder, whether or not git ignores it.
_MARKS = {
    "node_modules": ("../package.json", ".package-lock.json", ".modules.yaml"),
    "target": (".rustc_info.json", "maven-status"),
    ".next": ("../package.json",),
    ".nuxt": ("../package.json",),
    ".svelte-kit": ("../package.json",),
    ".dart_tool": ("../pubspec.yaml",),
    "Pods": ("Manifest.lock",),
}
_IN_AN_ENVIRONMENT = {
    *("pyvenv.cfg", "bin", "etc", "include", "lib", "lib64", "man", "share"),
    *(".gitignore", ".lock", "CACHEDIR.TAG"),
}
_BY_PRODUCTS = (
    *("/.DS_Store", "/Thumbs.db", "/.coverage", "/.eslintcache", "/.stylelintcache"),
    *(".pyc", ".pyo", ".o", ".class", ".tsbuildinfo"),
)

_real = functools.lru_cache(maxsize=8)(os.path.realpath)


def is_rebuildable(path: str, home: str) -> bool:
    """Tell whether a real, absolute path is such a folder, or lies inside one."""
    home = _real(home)
    if is_known_cache(path, home):
        return True
    while path not in ("", "/", home) and not _exists(f"{path}/.git"):
        if _is_made_by_a_tool(path, home):
            return True
        path = path.rpartition("/")[0]
    return False


def is_rebuildable_itself(folder: str, home: str) -> bool:
    """Tell the same of a folder that lies in no rebuildable one, as in a walk. It is quicker."""
    home = _real(home)
    if is_known_cache(folder, home):
        return True
    return folder != home and _is_made_by_a_tool(folder, home) and not _exists(f"{folder}/.git")


def has_a_built_name(path: str) -> bool:
    """Tell whether any name in a path is that of a build folder. That proves nothing."""
    return any(map(_BUILT.fullmatch, path.split("/")))


def is_by_product(file: str) -> bool:
    """Tell whether a file that git ignores is one that a compiler or a desktop leaves behind."""
    # Worktrees often share one node_modules through links.
    is_built = _BUILT.fullmatch(posixpath.basename(file)) is not None
    return file.endswith(_BY_PRODUCTS) or (is_built and os.path.islink(file))


def _is_made_by_a_tool(folder: str, home: str) -> bool:
    name = folder.rpartition("/")[2]
    is_marked = _is_marked(folder, name)
    if not (is_marked or _is_named_as_built(folder, name)):
        return False
    if os.path.lexists(folder) and not os.path.isdir(folder):  # such as a script called `build`
        return False
    root = posixpath.dirname(folder)
    while root not in ("/", home) and not _exists(f"{root}/.git"):
        root = posixpath.dirname(root)
    if root in ("/", home):  # a repository that spans the home folder ignores nearly everything
        return is_marked

    # Most folders are ruled out before these are needed.
    from sigil_hook_cli.facts.git_index import tracks_below
    from sigil_hook_cli.facts.git_process import Allowance, Git, GitFailed
    from sigil_hook_cli.facts.ignoring import is_ignored_by_name

    git, path = Git(root, home, Allowance(_SECONDS_FOR_GIT)), folder[len(root) + 1 :]
    try:
        return not tracks_below(git, path) and (is_marked or is_ignored_by_name(git, path))
    except GitFailed:
        return False


def _is_marked(folder: str, name: str) -> bool:
    tag = f"{folder}/CACHEDIR.TAG"
    if _exists(tag) and start_of(tag, len(_SIGNATURE)) == _SIGNATURE:
        return True
    if name in _MARKS:
        return any(_exists(posixpath.normpath(f"{folder}/{mark}")) for mark in _MARKS[name])
    if name == "__pycache__":
        return os.path.isdir(folder) and all(".pyc" in entry for entry in _names_in(folder))
    if "env" in name and _exists(f"{folder}/pyvenv.cfg"):
        return _IN_AN_ENVIRONMENT.issuperset(_names_in(folder))  # not after `python -m venv .`
    if "build" in name and _exists(f"{folder}/CMakeCache.txt"):
        return not _exists(f"{folder}/CMakeLists.txt")  # nor after `cmake .`
    return False


def _is_named_as_built(folder: str, name: str) -> bool:
    if name in _BUILT_BESIDE:
        return any(x.endswith(_BUILT_BESIDE[name]) for x in _names_in(posixpath.dirname(folder)))
    return _BUILT.fullmatch(name) is not None


def _exists(path: str) -> bool:
    try:
        return os.access(path, os.F_OK)  # a third of the time that a failing stat takes
    except ValueError:
        return False


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []
