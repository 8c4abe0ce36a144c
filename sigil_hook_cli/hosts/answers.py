"""Finds the form in which a host takes the hook's answer."""

import functools

from sigil_hook_cli.hosts.answer_format import AnswerFormat
from sigil_hook_cli.hosts.folders import import_from, names_with
from sigil_hook_cli.wire import DEFAULT_HOST


@functools.lru_cache(maxsize=32)
def answers_of(host: str | None) -> AnswerFormat:
    """Return a host's format. A misspelt `--host` is denied too, so it gets the default host's."""
    known = host if host and host in names_with("answers") else DEFAULT_HOST
    answers: AnswerFormat = import_from(known, "answers").ANSWERS
    return answers
