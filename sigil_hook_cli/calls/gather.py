"""The paths or URLs that a call names, wherever in its input they stand.

A class's `gather` lists templates, such as `{out_dir}/{paths[]}`. In braces, a dot reaches into an
object, `*` is each value of an object, and `[]` is each item of a list. A template gives one text
for each way to fill it with strings that are not empty, so one whose field is absent gives none.
"""

import itertools
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from sigil_hook_cli.calls.manifest import ToolClass
from sigil_hook_cli.calls.spellings import JS_SPACES
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject


def gather(given: JsonObject, tool_class: ToolClass) -> list[str]:
    """Return the values of the class's one field. Raises Denial if there are too many."""
    if tool_class.needs and not given.get(tool_class.needs):
        return []
    [field] = tool_class.fields
    found = list(itertools.islice(_texts(given, tool_class), field.max_count + 1))
    if len(found) > field.max_count:
        message = f"{field.name} has more than {field.max_count:,} entries, which is the limit."
        raise Denial(Code.INPUT_OVERSIZE, message)
    if field.role == "url":  # the tools' own descriptions write a link as `claude.ai/artifact/ID`
        found = [url if "://" in url else f"https://{url.strip(JS_SPACES)}" for url in found]
    return list(dict.fromkeys(found))


def _texts(given: JsonObject, tool_class: ToolClass) -> Iterator[str]:
    bases = _strings(given, tool_class.base) if tool_class.base else []
    for template in tool_class.gather:
        segments = enumerate(re.split(r"\{(.*?)\}", template))
        choices = [_strings(given, text) if at % 2 else [text] for at, text in segments]
        for base, *chosen in itertools.product(bases or [""], *choices):
            yield posixpath.join(base, "".join(chosen))


def _strings(given: JsonObject, selector: str) -> list[str]:
    values: list[Any] = [given]
    for step in re.findall(r"\[\]|[^.\[]+", selector):
        values = [inner for value in values for inner in _inside(value, step)]
    # Claude Code trims most paths before it opens them, so both spellings are judged.
    texts = [value for value in values if isinstance(value, str)]
    both = (form for text in texts for form in (text, text.strip(JS_SPACES)))
    return list(dict.fromkeys(filter(None, both)))


def _inside(value: Any, step: str) -> list[Any]:
    if step == "[]":
        return value if isinstance(value, list) else [value]
    if not isinstance(value, dict):
        return []
    return list(value.values()) if step == "*" else [value.get(step)]
