"""Settings by dotted key, from a file or from flags, with every path made absolute."""

import os
from typing import Any

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import FLAGS
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.settings.file import KEYS, SettingType, parse_settings


def values_of_file(data: bytes, path: str) -> dict[str, Any]:
    values, folder = parse_settings(data, path), os.path.dirname(path)
    for key, value in values.items():
        if KEYS.get(key) is SettingType.PATH:
            values[key] = absolute(value, folder)
    return values


def values_of_flags(flags: dict[str, str], cwd: str) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for flag, text in flags.items():
        key = FLAGS[flag].setting
        if key is None:
            continue
        if KEYS[key] is SettingType.SWITCH:
            values[key] = False  # every switch turns something off
        elif KEYS[key] is SettingType.PATH:
            values[key] = absolute(text, cwd)
        elif KEYS[key] is not SettingType.NUMBER:
            values[key] = text
        elif text.isdecimal():
            values[key] = int(text)
        else:
            raise Denial(Code.CONFIG_INVALID, f"The hook's flag {flag} needs a whole number.")
    return values


def absolute(path: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


def table_of(name: str, values: dict[str, Any]) -> dict[str, Any]:
    start = f"{name}."
    return {key.removeprefix(start): x for key, x in values.items() if key.startswith(start)}
