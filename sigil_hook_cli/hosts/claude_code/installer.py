"""Registers the hook in Claude Code's settings, and finds what switches it off there."""

import contextlib
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.hosts.claude_code import attachment, plugin, switches
from sigil_hook_cli.hosts.claude_code.protection import PROTECTION
from sigil_hook_cli.registration.document import Document
from sigil_hook_cli.registration.finding import Finding
from sigil_hook_cli.registration.groups import GroupedInstaller, entries, weaknesses
from sigil_hook_cli.registration.installer import TIMEOUT_SECONDS, Registered, dotted, home_of
from sigil_hook_cli.registration.script import pinned_in

FIRST_WITH_ON_FAILURE = (2, 1, 295)


def _servers_in(document: Document) -> Iterator[str]:
    return filter(None, (attachment.server_of(entry) for _, entry in entries(document)))


def _attached_faults(document: Document, entry: JsonObject, name: str) -> Iterator[Finding]:
    is_whole = entry == attachment.entry_for(name) and attachment.stops_prefixes(document)
    if not is_whole or not attachment.command_of(document, name):
        problem = f"The attached hook in {document.path} was changed, or has lost its server."
        yield Finding.failure(problem, "Run `sigil-hook install claude-code --attached` again.")
    if attachment.is_disabled_here(document, name):
        problem = f"The server {name} is disabled in this project, so every call is blocked."
        yield Finding.failure(problem, "Enable it in /mcp.")


class ClaudeCodeInstaller(GroupedInstaller):
    name = "claude-code"
    title = "Claude Code"
    executable = "claude"
    scopes = ("user", "project", "local")
    attachable_scopes = ("user",)  # a project must not see the server's name
    scoped_files: ClassVar = {
        "project": ".claude/settings.json",
        "local": ".claude/settings.local.json",
    }
    inherited_scopes = ("local",)

    def folder(self) -> Path:
        return home_of(PROTECTION.variable, PROTECTION.folder)

    def settings_file(self, scope: str) -> Path:
        if scope == "user":
            return self.folder() / "settings.json"
        return self.file_in(Path.cwd(), scope)

    def files_to_check(self) -> list[Path]:
        return [*super().files_to_check(), *switches.managed_files()]

    def add(self, document: Document, script: Path, arguments: list[str]) -> None:
        if arguments[0] != attachment.COMMAND:
            self._detach(document)
            super().add(document, script, arguments)
            return
        if not self.has_on_failure():
            version = dotted(FIRST_WITH_ON_FAILURE)
            message = f"--attached needs `claude` {version} or later on PATH, which has onFailure."
            raise Denial(Code.CONFIG_INVALID, message)
        name = attachment.add_server(document, next(_servers_in(document), None), script, arguments)
        self.place(document, {"hooks": [attachment.entry_for(name)]})

    def remove(self, document: Document) -> None:
        self._detach(document)
        super().remove(document)

    def _detach(self, document: Document) -> None:
        for name in _servers_in(document):
            attachment.remove_server(document, name)

    def is_ours(self, entry: JsonObject) -> bool:
        return super().is_ours(entry) or attachment.server_of(entry) is not None

    def registered_in(self, document: Document) -> Iterator[Registered]:
        is_managed = document.path.is_relative_to(switches.MANAGED_FOLDER)
        yield from (x._replace(is_managed=is_managed) for x in super().registered_in(document))
        for group, entry in entries(document):
            if name := attachment.server_of(entry):
                command = attachment.command_of(document, name)
                findings = (
                    *weaknesses(group, entry, document.path),
                    *_attached_faults(document, entry, name),
                )
                env = pinned_in(command[0]) if command else {}
                yield Registered(
                    document.path, command, command[2:], env, findings, is_attached=True
                )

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
        if "sigil-hook-" in str(document.content.get("deniedMcpServers")):
            problem = f"deniedMcpServers in {path} names our server, so every call is blocked."
            yield Finding.failure(problem, "Remove it.")
        if attachment.PREFIX in document.member(dict, "env"):
            problem = f"{attachment.PREFIX} in {path} voids a hook in shell form, and --attached."
            yield Finding.warning(problem, "Remove it.")

    def switched_off(
        self, documents: list[Document], registrations: list[Registered]
    ) -> Iterator[Finding]:
        def among(paths: list[Path]) -> list[Document]:
            return [document for document in documents if document.path in paths]

        state = []
        with contextlib.suppress(Denial):  # the host replaces this file if it is broken
            state = [Document(attachment.state_file())]
        files = ([self.settings_file("user")], self.project_files(), switches.managed_files())
        return switches.findings(switches.Layers(state, *map(among, files)), registrations)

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


INSTALLER = ClaudeCodeInstaller()
