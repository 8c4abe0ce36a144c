"""The JavaScript that starts the script, for hosts that cannot run a command themselves."""

import json
from pathlib import Path
from typing import Any, ClassVar

from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.registration.installer import Installer, Registered, flags_in
from sigil_hook_cli.registration.script import is_our_script, pinned_in

_ASK = Path(__file__).with_name("ask.mjs")
_SUFFIX = ".d"
_EXPORT = "export default "


def folder_for(script: Path) -> Path:
    return script.with_name(script.name + _SUFFIX)


def is_our_folder(path: Any) -> bool:
    return isinstance(path, str) and path.endswith(_SUFFIX) and is_our_script(str(_script(path)))


def _script(folder: str) -> Path:
    return Path(folder.removesuffix(_SUFFIX))


class BridgedInstaller(Installer):
    """Registers a JavaScript package that the host loads, and that starts our script."""

    bridge: ClassVar[Path]  # the source of that package's main module

    def package(self) -> dict[str, Any]:
        return {"name": f"sigil-hook-{self.name}", "type": "module", "main": "index.mjs"}

    def companions(self, script: Path, arguments: list[str]) -> dict[Path, str]:
        folder = folder_for(script)
        return {
            folder / "package.json": json.dumps(self.package(), indent=2) + "\n",
            folder / "index.mjs": self.bridge.read_text(),
            folder / "ask.mjs": _ASK.read_text(),
            folder / "command.mjs": f"{_EXPORT}{json.dumps([str(script), *arguments])}\n",
        }

    def registered_at(self, folder: str, source: Path) -> Registered:
        script = _script(folder)
        try:
            stored = Path(folder, "command.mjs").read_text().removeprefix(_EXPORT)
            flags = flags_in([str(word) for word in json.loads(stored)])
            files = self.companions(script, flags)
            is_whole = all(path.read_text() == text for path, text in files.items())
        except (OSError, ValueError, TypeError):
            flags, is_whole = ["--host", self.name], False
        problem = f"A file in {folder} is missing, changed or from another version."
        fix = f"Run `sigil-hook install {self.name}` again."
        findings = () if is_whole else (Finding.failure(problem, fix),)
        return Registered(source, [str(script), *flags], flags, pinned_in(str(script)), findings)
