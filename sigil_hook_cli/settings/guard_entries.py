"""Reads the entries of `protect`, `secret` and `permit` into plain places and globs."""

import os
from typing import NamedTuple

from sigil_hook_cli.core.locations import default_path
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.settings.file import invalid


class Entries(NamedTuple):
    places: list[str]
    globs: list[list[str]]  # as in GuardPolicy


def read_entries(key: str, entries: list[str], path: str, home: str) -> Entries:
    """Read the list under one key of the settings at `path`. Raises Denial for an unclear entry."""
    found = Entries([], [])
    folder = os.path.dirname(path)
    for entry in entries:
        # A real name may hold anything, so an entry always stands for itself too.
        literal = _absolute(entry, folder, home)
        found.places.append(literal)
        if entry.startswith(("/", "~/")) and all(c.isalnum() or c in "/.~_-" for c in entry):
            continue
        try:
            meant = _meant(entry, folder, home, is_narrow=key == "permit")
        except ValueError as error:
            if not (entry.strip() and os.path.lexists(literal)):
                raise invalid(path, f"guard.{key} names {quoted(entry)}, but {error}") from None
        else:
            found.places.extend(place for place in meant.places if place != literal)
            found.globs.extend(meant.globs)
    return found


def _meant(entry: str, folder: str, home: str, *, is_narrow: bool) -> Entries:
    from sigil_hook_cli.formats import as_written, wildcards  # most entries are plain

    found = Entries([], [])
    # Our own folder is guarded as a whole, so an entry cannot be about what is in it.
    is_own_folder = folder == os.path.dirname(default_path())
    for text in as_written.paths_meant(entry):
        text = text.rstrip("/") or "/"
        user = as_written.user_named(text)
        if user and os.path.expanduser(user) == user:
            raise ValueError(f"there is no such user; for your own home write ~/{text[1:]}")
        if as_written.is_windows_path(text):
            raise ValueError("this machine has no drive letters; start the path with / or ~/")
        start, glob = wildcards.split(text)
        is_relative = not (user or text == "~" or text.startswith(("/", "~/")))
        if not glob:
            found.places.append(_absolute(text, folder, home))
        elif not (is_relative and wildcards.floats(text)):
            found.globs.append([_absolute(start, folder, home), glob])
        if is_relative and not text.startswith("..") and (glob or is_own_folder or "$" in entry):
            is_anchored = text == "." or (is_narrow and not glob)
            found.globs.append(["", f"./{text}" if is_anchored else text])
    return found


def _absolute(text: str, folder: str, home: str) -> str:
    is_in_home = text == "~" or text.startswith("~/")
    text = home + text[1:] if is_in_home else text
    return os.path.normpath(
        os.path.join(folder, text if "\0" in text else os.path.expanduser(text))
    )
