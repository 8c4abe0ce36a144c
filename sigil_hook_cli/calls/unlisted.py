"""The classes of a program's own intents and tools, whose names no manifest can know."""

from sigil_hook_cli.calls import evm
from sigil_hook_cli.calls.manifest import Manifest, ToolClass
from sigil_hook_cli.calls.model import MODEL_INFERENCE, ToolUse
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial


def tool_class(name: str, manifest: Manifest) -> ToolClass:
    action = name.lower()
    if action == MODEL_INFERENCE:  # which no list of allowed actions governs
        raise Denial(Code.INPUT_MALFORMED, f"A tool cannot be named {MODEL_INFERENCE}.")
    base = "Transfer" if evm.is_on_chain(action) else manifest.unlisted
    return manifest.classes[base]._replace(action=action)


def intent_class(use: ToolUse, manifest: Manifest) -> ToolClass:
    """Return a class for a program's intent that keeps its action and judges every field given."""
    action = "web_fetch" if use.name == "http" and use.input.get("method") else use.name
    like = "web_fetch" if action == "http" else action
    whole = manifest.classes["Intent"]
    known = next((found for found in manifest.classes.values() if found.action == like), None)
    if known is None and (evm.is_on_chain(action) or "chainId" in use.input):
        known = manifest.classes["Transfer"]
    known = known or whole
    names = {field.name for field in known.fields}
    others = [field for field in whole.fields if field.name not in names]
    return known._replace(action=action, fields=(*known.fields, *others))
