"""Rewrites a tool's input for hosts that repair and expand their arguments before using them.

An ordinary shell or file call comes back unchanged.
"""

import os
import re
from typing import Any

from sigil_hook_cli.calls.manifest import Manifest
from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.calls.spellings import file_url_path, spellings
from sigil_hook_cli.formats.strict_json import JsonObject

_PATH_KEYS = ("path", "output_path", "local_path")
_URL = r"(?i)\s*(https?|wss?)://"
_NOT_A_PLACE = r"(?i)\s*(data|about|media):"


def as_host_reads(use: ToolUse, manifest: Manifest, media_keys: tuple[str, ...]) -> JsonObject:
    """Return a copy of the input in which each path stands for every file that it may mean.

    `media_keys` are the host's arguments that take a path or a URL, or a list of them.
    """
    classes, cwd = manifest.tools.get(use.name), use.context.get("cwd") or "/"
    if not classes:
        return dict(use.input)
    # Models fill in optional arguments with empty values, which the hosts take for absent.
    fields = {field.name for name in classes for field in manifest.classes[name].fields}
    read = {key: x for key, x in use.input.items() if key not in fields or x not in ("", [])}
    for key in _PATH_KEYS:
        if isinstance(read.get(key), str) and len(paths := _paths(read[key], cwd)) > 1:
            read[key] = paths
    if "MediaFiles" in classes:
        read |= _media(use.input, media_keys, cwd)
    return read


def _paths(path: str, cwd: str) -> list[str]:
    paths = spellings(path)
    for each in list(paths):
        if ".." in each.split("/") and "\0" not in each:
            # These hosts follow a symlink before they apply the `..` after it.
            whole = os.path.join(cwd, os.path.expanduser(each))
            if (real := os.path.realpath(whole)) != os.path.realpath(os.path.normpath(whole)):
                paths.append(real)
    return paths


def _media(given: JsonObject, keys: tuple[str, ...], cwd: str) -> JsonObject:
    files, urls = [], []
    for text in _texts(given, keys):
        if re.match(_URL, text):
            urls.append(text.strip())
        elif text.strip().lower().startswith("file:"):
            files.append(file_url_path(text))
        elif text.strip() and not re.match(_NOT_A_PLACE, text):
            files += _paths(text.strip(), cwd)
    has_media = "yes" if files or urls else "no"
    return {"media_files": files or None, "media_urls": urls or None, "has_media": has_media}


def _texts(value: Any, keys: tuple[str, ...]) -> list[str]:
    if isinstance(value, dict):
        value = [value.get(key) for key in keys]
    if isinstance(value, list):
        return [text for item in value for text in _texts(item, keys)]
    return [value] if isinstance(value, str) else []
