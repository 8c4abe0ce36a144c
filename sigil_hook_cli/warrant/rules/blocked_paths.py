"""`file_write.blocked_paths`: prefixes, and the globs and variables that people write there."""

from collections.abc import Callable, Sequence

from sigil_hook_cli.warrant.model import Warrant
from sigil_hook_cli.warrant.plain import is_plain_path
from sigil_hook_cli.warrant.readers import with_braces_joined
from sigil_hook_cli.warrant.rules.judged_intent import composed, rule_text

Spellings = Callable[[str], Sequence[str]]


class BlockedPaths:
    """The entries, each spelt out once however many paths are tried."""

    def __init__(self, warrant: Warrant, spellings: Spellings) -> None:
        self._warrant = warrant
        self._spellings = spellings
        self._entries: dict[str, str] = {}
        # For each rule that is a glob: folders, and a glob below each. One that floats has none.
        self.globs: dict[str, list[list[str]]] = {}
        entries = warrant.policy.get("tool_calls", {}).get("fileWriteBlockedPaths", ())
        for entry in entries:
            self._add_prefix(entry, entry)
            if is_plain_path(entry):
                self._add_name(entry, entry)
        are_plain = is_plain_path("/".join(entries).replace("/~/", "/"))  # one test for them all
        for entry in () if are_plain else with_braces_joined(entries):
            if not is_plain_path(entry):
                self._add_meant(entry)
        self._prefixes = tuple(self._entries)

    def rule_for(self, *forms: str) -> str | None:
        """Return the rule that covers any of these spellings of a path, if one does."""
        return self.prefix_rule_for(*forms) or (self._glob_rule_for(forms) if self.globs else None)

    def prefix_rule_for(self, *forms: str) -> str | None:
        for form in forms:
            folder = composed(form) + "/"  # so that a folder matches its own entry
            if folder.startswith(self._prefixes):
                return self._rule(self._entries[next(filter(folder.startswith, self._prefixes))])
        return None

    def _glob_rule_for(self, forms: Sequence[str]) -> str | None:
        from sigil_hook_cli.formats import wildcards

        floors = (*self._spellings("~"), self._spellings(".")[-1])  # the last is the project
        for rule, globs in self.globs.items():
            for folder, glob in globs:
                whole = glob if folder else f"{wildcards.ANY_FOLDERS}/{glob}"
                rest = wildcards.rest_of(composed(folder), composed(whole))
                spared = () if folder or "/" in glob else floors
                for form in map(composed, forms):
                    if wildcards.MATCHED in wildcards.descend([rest], form, spared):
                        return rule
        return None

    def _add_prefix(self, path: str, entry: str) -> None:
        for prefix in (path, *self._spellings(path)):
            slash = "/" if path[-1] == "/" and prefix[-1:] != "/" else ""
            self._entries.setdefault(composed(prefix) + slash, entry)

    def _add_name(self, path: str, entry: str) -> None:
        """Let a bare name such as `.env` hold in every folder, as `.env*` does."""
        if "/" not in path and path.strip(".") and not path.startswith(("~", "$")):
            self.globs.setdefault(self._rule(entry), []).append(["", path])

    def _add_meant(self, entry: str) -> None:
        from sigil_hook_cli.formats import wildcards
        from sigil_hook_cli.warrant.meaning.texts import paths_or_none

        for path in paths_or_none(entry):
            folder, glob = wildcards.split(path.rstrip("/"))
            if not glob:
                self._add_prefix(path, entry)
                self._add_name(path, entry)
            elif folder and glob in ("*", "**", "**/*"):
                self._add_prefix(folder.rstrip("/") + "/", entry)
            else:
                is_floating = not folder and wildcards.floats(glob)
                starts = [""] if is_floating else self._spellings(folder or ".")
                self.globs.setdefault(self._rule(entry), []).extend([at, glob] for at in starts)

    def _rule(self, entry: str) -> str:
        return rule_text(self._warrant, "tool_calls", "file_write.blocked_paths", entry)
