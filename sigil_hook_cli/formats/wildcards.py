"""The globs that an operator writes: `*`, `?`, `[ab]`, `{a,b}` and, in a path, `**`.

`matches` compares one text, such as a host, a tool or a branch. A path is compared name by name:
a *rest* is what is left of a glob, and `step` gives the rests that are left below one more name.
So the same steps tell whether a path matches, and whether anything below it still can.

As in .gitignore, `*` matches a leading dot, and a glob that matches a folder covers its contents.
Case counts; a caller that ignores it folds both sides.
"""

import fnmatch
import re
from collections.abc import Callable, Iterable

Rest = tuple[str, ...]

MATCHED: Rest = ()
CONTENTS: Rest = ("*",)  # all that is in a folder
ANY_FOLDERS = "**"
MAX_ALTERNATIVES = 256

_GROUP = r"\{([^{},]*+(?:,[^{},]*+)++)\}|\{([0-9]{1,3})\.\.([0-9]{1,3})\}"
_CLASSES = {"digit": "0-9", "lower": "a-z", "upper": "A-Z", "alpha": "a-zA-Z", "alnum": "a-zA-Z0-9"}


def is_glob(text: str) -> bool:
    """Return whether a text, its braces written out, has a wildcard."""
    return "*" in text or "?" in text or "]" in text.partition("[")[2][1:]


def escaped(text: str) -> str:
    """Return the glob that matches only `text`."""
    return "".join(f"[{char}]" if char in "*?[" else char for char in text)


def alternatives(glob: str) -> list[str]:
    """Write out `{a,b}` and `{1..3}`. Raises ValueError if that makes too many."""
    done: list[str] = []
    waiting = [glob]
    while waiting:
        text = waiting.pop()
        group = re.search(_GROUP, text) if "{" in text else None
        if group is None:
            done.append(text)
            continue
        if group[1]:
            choices = group[1].split(",")
        else:
            first, last = sorted(group.group(2, 3), key=int)
            choices = [str(n).zfill(len(first)) for n in range(int(first), int(last) + 1)]
        if len(done) + len(waiting) + len(choices) > MAX_ALTERNATIVES:
            raise ValueError(f"its braces make more than {MAX_ALTERNATIVES} alternatives")
        waiting += [text[: group.start()] + each + text[group.end() :] for each in choices[::-1]]
    return list(dict.fromkeys(done))


def matches(glob: str, text: str) -> bool:
    """Return whether all of `text` fits. A glob fits itself, as a name may be `[id]`."""
    if glob == text or not is_glob(glob):
        return glob == text
    if "[" in glob:
        for name, members in _CLASSES.items():
            glob = glob.replace(f"[:{name}:]", members)
        glob = glob.replace("[^", "[!")
    elif "?" not in glob and glob.count("*") == 1:  # as most are, so no regex is compiled
        start, _, end = glob.partition("*")
        return text.startswith(start) and text[len(start) :].endswith(end)
    return fnmatch.fnmatchcase(text, glob)


def split(glob: str) -> tuple[str, str]:
    """Return the folder above a glob's first wildcard, and the rest. A plain path has no rest."""
    names = glob.split("/")
    cut = next((at for at, name in enumerate(names) if is_glob(name)), len(names))
    return "/".join(names[:cut]) or "/" * glob.startswith("/"), "/".join(names[cut:])


def floats(glob: str) -> bool:
    """Return whether a glob holds in every folder, as `*.pem` and `**/keys/*` do."""
    return "/" not in glob or glob.startswith(f"{ANY_FOLDERS}/")


def rest_of(folder: str, glob: str) -> Rest:
    """Return a glob below a plain, absolute folder as a rest, to be stepped from the root."""
    names = [escaped(name) for name in folder.split("/") if name]
    for name in glob.split("/"):
        if name not in ("", ".") and [name, *names[-1:]] != [ANY_FOLDERS] * 2:
            names.append(name)
    return (*names[:-1], *CONTENTS) if names[-1:] == [ANY_FOLDERS] else tuple(names)


def step(rests: Iterable[Rest], name: str, fits: Callable[[str, str], bool] = matches) -> set[Rest]:
    """Return what is left of each rest below `name`. What has matched stays matched."""
    left = set()
    for rest in rests:
        if rest == MATCHED or rest[0] == ANY_FOLDERS:
            left.add(rest)
            rest = rest[1:]
        if rest and fits(rest[0], name):
            left.add(rest[1:])
    return left


def descend(
    rests: Iterable[Rest],
    path: str,
    floors: Iterable[str] = (),
    take: Callable[[Iterable[Rest], str], set[Rest]] = step,
) -> set[Rest]:
    """Return what is left of each rest below an absolute path.

    A floor, or a folder above one, does not count as a match: `*secret*` is not about a project
    that is called secret-santa.
    """
    depth = max((at.count("/") for at in floors if f"{path}/".startswith(f"{at}/")), default=0)
    left = set(rests)
    for level, name in enumerate(filter(None, path.split("/"))):
        left = take(left, name)
        if level < depth:
            left.discard(MATCHED)
        if not left:
            break
    return left
