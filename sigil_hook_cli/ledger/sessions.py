"""Finds the project in which a session began, so that no later working folder can move it."""

import functools
import sqlite3

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.call_entry import project_in
from sigil_hook_cli.ledger.store import ledger_in

_REMEMBERED_SESSIONS = 1024


class _NoCallYet(Exception):
    """The session has no recorded call. It is raised because the cache must not keep that."""


def first_project(state_dir: str, session: str) -> str | None:
    """Return the project of the session's first recorded call, if any. This writes nothing."""
    try:
        return _recorded_project(state_dir, chain.label(session))
    except _NoCallYet:
        return None


@functools.lru_cache(maxsize=_REMEMBERED_SESSIONS)
def _recorded_project(state_dir: str, session: str | None) -> str:
    ledger = ledger_in(state_dir)
    if ledger.exists():
        with ledger.reading() as connection:
            if project := _search(connection, session):
                return project
    raise _NoCallYet


def _search(connection: sqlite3.Connection, session: str | None) -> str | None:
    for entry in chain.select(connection, chain.Filter(session=session)):
        try:
            if project := project_in(entry.details()):
                return project
        except (ValueError, TypeError, LookupError):
            message = f"Entry {entry.seq} of the ledger is damaged. Run `sigil-hook log verify`."
            raise Denial(Code.LEDGER_UNAVAILABLE, message) from None
    return None
