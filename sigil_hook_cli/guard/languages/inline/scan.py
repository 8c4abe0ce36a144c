"""The way in: picks a reader for the language, and loads only that one."""

from collections.abc import Sequence

from sigil_hook_cli.guard.effects import UNKNOWN, Unreadable
from sigil_hook_cli.guard.programs.run import Run


def scan(language: str, code: str, run: Run, argv: Sequence[str] = ()) -> None:
    """Report what `code` would do. `argv` holds the arguments that follow the code."""
    if code.strip() in ("", UNKNOWN):
        return
    run.shell.trace.spend(10 + len(code) // 8)
    try:
        if language == "python":
            from sigil_hook_cli.guard.inline.python import scan_python

            if scan_python(code, run, argv):
                return
        # Python that does not parse here may be for a newer interpreter.
        from sigil_hook_cli.guard.inline.scanner import scan_tokens

        scan_tokens(language, code, run, argv)
    except (RecursionError, MemoryError):
        raise Unreadable(f"the inline {language} code is nested too deeply") from None
