"""What must be known of git's settings before it may read a work tree.

Git has no switch that turns all filters off, so each is turned off by its name. Only git can say
which names there are. Its answer is kept for as long as the files behind it stay the same.
"""

import os
import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from sigil_hook_cli.facts.git import start_of

LISTING = ("config", "--list", "--show-origin", "--includes", "-z")
_MAX_BYTES = 2**22


class GitSettings(NamedTuple):
    filters: frozenset[str]
    work_tree: str | None  # core.worktree, as it is written
    is_sha256: bool
    # Each file that counts, or would if it existed, with its contents. Those are as quick to get
    # as its times, which can miss a change.
    sources: dict[str, bytes]

    def is_current(self) -> bool:
        return contents_of(self.sources) == self.sources


def contents_of(files: Iterable[str]) -> dict[str, bytes]:
    return {file: start_of(file, _MAX_BYTES) for file in files}


def parse_settings(
    listing: bytes, root: str, own: str, home: str, usual: dict[str, bytes]
) -> GitSettings:
    """Read what LISTING printed in `root`. `usual` has the usual files, as they were before."""
    filters, files, values = set(), set(), {}
    words = os.fsdecode(listing).split("\0")
    for origin, setting in zip(words[::2], words[1::2], strict=False):
        if not origin.startswith("file:"):
            continue
        file = posixpath.join(root, origin.removeprefix("file:"))
        files.add(file)
        key, _, value = setting.partition("\n")
        values[key] = value
        section, _, rest = key.partition(".")
        name, has_name, variable = rest.rpartition(".")
        if section == "filter" and has_name:
            filters.add(name)
        elif section in ("include", "includeif") and variable == "path":
            included = home + value[1:] if value.startswith("~/") else os.path.expanduser(value)
            files.add(posixpath.join(posixpath.dirname(file), included))
            if name.startswith("onbranch:"):
                files |= {f"{own}/HEAD", f"{own}/reftable/tables.list"}
    return GitSettings(
        frozenset(filters),
        values.get("core.worktree"),
        values.get("extensions.objectformat") == "sha256",
        contents_of(files - usual.keys()) | usual,
    )
