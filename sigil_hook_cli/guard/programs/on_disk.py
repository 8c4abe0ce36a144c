"""What a program would find on the disk. Nothing is known of another machine's."""

from sigil_hook_cli.guard.model.text import is_exact
from sigil_hook_cli.guard.programs.run import Run


def local_path(run: Run, text: str) -> str | None:
    """Return `text` as an absolute path, if it names one place on this machine."""
    path = run.path(text)
    return path if is_exact(path) and not run.process.machine else None


def exists(run: Run, text: str) -> bool:
    path = local_path(run, text)
    return path is not None and run.process.trace.paths.exists(path)


def is_file(run: Run, text: str) -> bool:
    """Return whether `text` is known to exist, and to be no folder."""
    return exists(run, text) and not run.process.is_folder(text)
