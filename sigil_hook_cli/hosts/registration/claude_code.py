"""Claude Code: its settings files, its plugins, and what switches a hook off there."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from sigil_hook_cli.doctor.finding import Finding
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.hosts.registration import plugin
from sigil_hook_cli.hosts.registration.document import Document
from sigil_hook_cli.hosts.registration.groups import GroupedHost
from sigil_hook_cli.hosts.registration.host import TIMEOUT_SECONDS, Registered, dotted, home_of

FIRST_WITH_ON_FAILURE = (2, 1, 295)
_PROJECT_FILES = {"project": "settings.json", "local": "settings.local.json"}
_MANAGED = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code",
    "managed-settings.json",
)


class ClaudeCode(GroupedHost):
    name = "claude-code"
    title = "Claude Code"
    executable = "claude"
    scopes = ("user", "project", "local")

    def folder(self) -> Path:
        return home_of("CLAUDE_CONFIG_DIR", ".claude")

    def settings_file(self, scope: str) -> Path:
        if scope == "user":
            return self.folder() / "settings.json"
        return Path.cwd() / ".claude" / _PROJECT_FILES[scope]

    def files_to_check(self) -> list[Path]:
        return [*super().files_to_check(), _MANAGED]

    def group(self, script: Path, arguments: list[str]) -> JsonObject:
        # A host too old for `args` gives `command` to a shell, which would split an odd path.
        if shlex.quote(str(script)) == str(script) or self.has_on_failure():
            start: JsonObject = {"command": str(script), "args": arguments}
        else:
            start = {"command": shlex.join([str(script), *arguments])}
        entry = {"type": "command", **start, "timeout": TIMEOUT_SECONDS, "onFailure": "block"}
        return {"hooks": [entry]}

    def has_on_failure(self) -> bool:
        return (self.version() or ()) >= FIRST_WITH_ON_FAILURE

    def other_registrations(self) -> Iterator[Registered]:
        return plugin.installed_copies(self.folder(), self.files_to_check())

    def switched_off_by(self, document: Document) -> Iterator[Finding]:
        path = document.path
        if document.content.get("disableAllHooks"):
            yield Finding.failure(f"disableAllHooks in {path} switches the hook off.", "Remove it.")
        is_exclusive = path == _MANAGED and document.content.get("allowManagedHooksOnly")
        if is_exclusive and not list(self.registered_in(document)):
            problem = f"allowManagedHooksOnly in {path} switches every other hook off."
            yield Finding.failure(problem, "Add what `install claude-code --print` gives to it.")
        if "CLAUDE_CODE_SHELL_PREFIX" in document.member(dict, "env"):
            problem = f"CLAUDE_CODE_SHELL_PREFIX in {path} can void a hook that has no `args`."
            yield Finding.warning(problem, "Remove it.")

    def complaints(self) -> Iterator[Finding]:
        if not self.has_on_failure():  # an older `doctor` needs a terminal, and starts servers
            return
        report = self.ask("doctor", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1")
        section = report.partition("Invalid settings\n")[2].partition("\n\n")[0]
        for line in section.splitlines():
            if line.startswith("- "):
                problem = f"Claude Code may ignore a settings file, and its hooks: {line[2:]}"
                yield Finding.failure(problem, "Mend that value.")

    def version_finding(self) -> Finding:
        version = self.version()
        if version and version < FIRST_WITH_ON_FAILURE:
            problem = f"Claude Code {dotted(version)} runs a call whose hook is missing or killed."
            return Finding.warning(problem, f"Update to {dotted(FIRST_WITH_ON_FAILURE)} or later.")
        return super().version_finding()
