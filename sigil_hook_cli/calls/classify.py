"""Which classes a tool call belongs to. A tool that nobody listed is denied."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from sigil_hook_cli.calls import unlisted
from sigil_hook_cli.calls.gather import gather
from sigil_hook_cli.calls.manifest import EXCLUDED, MCP, Field, Manifest, ToolClass
from sigil_hook_cli.calls.model import ToolUse
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.messages import quoted
from sigil_hook_cli.core.verdicts import Denial

GOVERNED = "governed"
_OPAQUE_NAME = re.compile(r"mcp__[0-9a-f]{12}")
_OPAQUE_SHAPES = {"command": "Bash", "url": "WebFetch"}


class ToolSetting(NamedTuple):
    """One line of `[tools]` in the settings."""

    tool_class: str = MCP
    arguments: tuple[str, ...] = ()  # MCP arguments whose values the Warrant may read
    sources: tuple[tuple[str, str], ...] = ()  # a role, and the argument that fills it
    remote: bool = False


class Classified(NamedTuple):
    tool_class: ToolClass
    remote: bool = False
    exposed: tuple[str, ...] = ()


def classify(
    use: ToolUse, manifest: Manifest, settings: Mapping[str, ToolSetting]
) -> list[Classified]:
    """Return the classes that the call must pass as. An excluded call has none."""
    if use.sender.is_intent:
        return [Classified(unlisted.intent_class(use, manifest))]
    name = use.name
    if manifest.unlisted:  # a program's own tool: case does not count, and the settings know best
        name, settings = name.lower(), {tool.lower(): line for tool, line in settings.items()}
    setting = settings.get(name, ToolSetting())
    if name in manifest.tools and not (manifest.unlisted and setting.tool_class != MCP):
        classes = [manifest.classes[class_name] for class_name in manifest.tools[name]]
        return [Classified(form, exposed=setting.arguments) for form in _forms(classes, use)]
    if use.name in manifest.remote_tools:
        return [Classified(manifest.classes[manifest.remote_tools[use.name]], remote=True)]
    if setting.tool_class == EXCLUDED:
        return []
    if setting.tool_class != MCP:
        tool_class = _class_from_setting(use, manifest, setting)
        return [Classified(tool_class, setting.remote, setting.arguments)]
    as_mcp = Classified(manifest.classes[MCP], exposed=setting.arguments)
    if _OPAQUE_NAME.fullmatch(use.name):
        return _by_shape(use, manifest, as_mcp)
    if is_mcp_name(use.name, manifest):
        return [as_mcp]
    if manifest.unlisted:
        return [Classified(unlisted.tool_class(use.name, manifest), exposed=setting.arguments)]
    line = f'{quoted(use.name)} = "{GOVERNED}"'
    raise Denial(
        Code.TOOL_UNCLASSIFIED,
        f"The {manifest.name} manifest does not list this tool. To classify it, add {line} under "
        f'[tools] in the sigil-hook settings ("{EXCLUDED}" if it only changes the host\'s state).',
    )


def check_setting(tool: str, setting: ToolSetting, manifest: Manifest) -> str | None:
    """Return what is wrong with a line of `[tools]`, if anything."""
    is_fixed = setting.tool_class in (EXCLUDED, GOVERNED) or not manifest.unlisted
    listed = manifest.tools.get(tool.lower() if manifest.unlisted else tool)
    if listed and setting.tool_class == GOVERNED and not manifest.unlisted:
        return None  # it says what is so, and may date from a version that did not list the tool
    if (listed and is_fixed) or tool in manifest.remote_tools:
        return f"the {manifest.name} manifest governs it, and settings cannot change that"
    if setting.tool_class == EXCLUDED and is_mcp_name(tool, manifest):
        return f"the {manifest.name} manifest governs every MCP tool, so it cannot be excluded"
    if setting.tool_class not in (EXCLUDED, GOVERNED) and not _find_class(manifest, setting):
        names = ", ".join([EXCLUDED, GOVERNED, *manifest.classes])
        return f"there is no class {quoted(setting.tool_class)}; try one of {names}"
    return None


def is_mcp_name(name: str, manifest: Manifest) -> bool:
    return bool(re.fullmatch(manifest.mcp_names, name) or _OPAQUE_NAME.fullmatch(name))


def field_value(tool_input: Any, name: str) -> Any:
    for key in name.split("."):
        tool_input = tool_input.get(key) if isinstance(tool_input, dict) else None
    return tool_input


def _forms(classes: list[ToolClass], use: ToolUse) -> list[ToolClass]:
    """Choose among a tool's classes: the call has each one whose fields it fills in."""
    for tool_class in classes:
        if tool_class.when and all(use.input.get(key) == value for key, value in tool_class.when):
            return [tool_class]
    filled = [found for found in classes if not found.when and _is_filled(found, use)]
    # A call that fits no form is refused for what the first lacks, unless that one only gathers.
    return filled or [first for first in classes[:1] if not first.gather]


def _is_filled(tool_class: ToolClass, use: ToolUse) -> bool:
    if tool_class.gather:
        return bool(gather(use.input, tool_class))
    required = [field.name for field in tool_class.fields if field.required]
    required += filter(None, [tool_class.patch])
    if tool_class.sole and use.input.keys() != set(required):
        return False
    return all(field_value(use.input, name) is not None for name in required)


def _by_shape(use: ToolUse, manifest: Manifest, as_mcp: Classified) -> list[Classified]:
    """Classify an opaque tool as every shape that fits, so an added key only ever adds rules."""
    shapes = [
        manifest.classes[name]
        for key, name in _OPAQUE_SHAPES.items()
        if isinstance(use.input.get(key), str) and name in manifest.classes
    ]
    if not shapes:
        return [as_mcp]
    known = {*shapes[0].withheld, *(field.name for field in shapes[0].fields)}
    classes = [Classified(shape, remote=True) for shape in shapes]
    return classes if use.input.keys() <= known else [*classes, as_mcp]


def _find_class(manifest: Manifest, setting: ToolSetting) -> ToolClass | None:
    """Find a class by its name ("Bash") or by its effect ("shell")."""
    wanted = setting.tool_class
    by_effect = (found for found in manifest.classes.values() if found.effect == wanted)
    return manifest.classes.get(wanted) or next(by_effect, None)


def _class_from_setting(use: ToolUse, manifest: Manifest, setting: ToolSetting) -> ToolClass:
    tool_class = _find_class(manifest, setting)
    if tool_class is None:
        coverage = "Only the tool's name is judged."
        return ToolClass(GOVERNED, use.name.lower(), ToolEffect.OTHER, (), (), coverage)
    fields = [
        field._replace(name=_source(field, use, dict(setting.sources)))
        for field in tool_class.fields
    ]
    action = tool_class.action.replace("<name>", use.name.lower())
    return tool_class._replace(action=action, fields=tuple(fields), gather=())


def _source(field: Field, use: ToolUse, sources: dict[str, str]) -> str:
    """Return the argument that fills a field. Other people's tools often name it by its role."""
    if field.role in sources:
        return sources[field.role]
    if field.role in (field.name, "") or field.role not in use.input:
        return field.name
    if field.name in use.input:
        message = f"The call has both {field.name} and {field.role}; give only one."
        raise Denial(Code.INPUT_MALFORMED, message)
    return field.role
