"""Reads SQL, for the statements that throw data away."""

import re

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import UNKNOWN, plain
from sigil_hook_cli.guard.programs.run import Run, Source

_TOKEN = (
    r"(?s)(?P<skip>--[^\n]*|/\*.*?(?:\*/|\Z)|(?m:^)[ \t]*+[#.\\][^\n]*)"
    r"|'[^']*+'?|\"[^\"]*+\"?|`[^`]*+`?|\$\$.*?(?:\$\$|\Z)|[\w.\ufdd0-\ufdd2]+|[;=#]"
)
_HOLDS_DATA = frozenset({"DATABASE", "SCHEMA", "TABLE", "TABLES", "KEYSPACE", "OWNED"})
_FILLER = frozenset({"IF", "NOT", "EXISTS", "TABLE", "ONLY", "FROM", "CASCADE", "RESTRICT"})
_ALWAYS = (["1"], ["TRUE"], ["1", "=", "1"])


def read(run: Run, source: Source) -> str:
    check_sql(run, source.code)
    return UNKNOWN


def check_sql(run: Run, sql: str, made: set[str] | None = None) -> None:
    """Note each statement that drops data.

    A table that the same text made, or rebuilds by renaming another, loses nothing. `made` carries
    such tables from one text to the next.
    """
    if not re.search(r"(?i)create|drop|truncate|delete", sql):
        return
    statements = _statements(plain(sql))
    spared = set() if made is None else made
    spared |= {words[-1] for words in statements if words[0] == "ALTER" and "RENAME" in words}
    for words in statements:
        names = [word for word in words[1:] if word not in _FILLER]
        if words[0] == "CREATE" and names[1:] and names[0] in ("TEMP", "TEMPORARY"):
            spared.add(names[1])
        elif words[:2] == ["CREATE", "TABLE"] and names and words[2] != "IF":
            spared.add(names[0])
        elif (loss := _loss(words)) and not _all_temporary(names, words[0], spared):
            run.does(Kind.DROP_DATA, f"{run.name} {loss}")


def _statements(sql: str) -> list[list[str]]:
    statements: list[list[str]] = [[]]
    for match in re.finditer(_TOKEN, sql):
        word = match[0].upper()
        if match["skip"] or word in (";", "GO"):
            if not word.startswith(("--", "/*")):
                statements.append([])
        else:
            statements[-1].append(word.strip('"`'))
    return [words for words in statements if words]


def _loss(words: list[str]) -> str | None:
    if words[0] == "DROP" and words[1:] and words[1] in _HOLDS_DATA:
        return f"DROP {words[1]}"
    if words[0] == "TRUNCATE" and words[1:]:
        return "TRUNCATE"
    if words[:2] == ["DELETE", "FROM"]:
        if "WHERE" in words:
            limited = words[words.index("WHERE") + 1 :] not in _ALWAYS
        else:
            limited = "LIMIT" in words or UNKNOWN in words[3:]
        return None if limited else "DELETE of every row"
    return None


def _all_temporary(names: list[str], verb: str, spared: set[str]) -> bool:
    if verb == "DELETE":
        names = names[:1]
    if names[:1] == ["#"]:
        return True
    return all(name in spared or name.startswith(("TEMP.", "PG_TEMP.")) for name in names)
