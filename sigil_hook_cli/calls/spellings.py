"""Hosts repair and expand a path before they use it. Each result is a path to authorize."""

import os
import re

# What JavaScript trims and splits at, which is not quite what Python does.
JS_SPACES = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
_STRAY_TAG = r"</arg_value>>+\Z"
_OFFICE_TYPO = r"(?i)\.(doc|ppt|xls)x?c?odex\Z"


def spellings(path: str) -> list[str]:
    """The path as written, then whatever else OpenClaw, Hermes or Codex may take it for."""
    repaired = re.sub(_STRAY_TAG, "", path)
    repaired = re.sub(_OFFICE_TYPO, lambda found: f".{found[1].lower()}x", repaired)
    found = [path, repaired, repaired.removeprefix("@")]
    last = found[-1]
    if last.lower().startswith("file://"):
        found.append(file_url_path(last))
    elif last.startswith("~") and not last.startswith("~/") and "\0" not in last:
        found.append(os.path.expanduser(last))  # another user's home
    return list(dict.fromkeys(filter(None, found))) or [path]


def file_url_path(url: str) -> str:
    from urllib.parse import unquote, urlsplit  # few calls need it

    return unquote(urlsplit(url.replace("\\", "/").strip()).path)
