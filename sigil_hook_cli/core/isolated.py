"""Starts our own code so that no variable and no file in the working folder has a say."""

import os
import sys

from sigil_hook_cli import wire

# Our folder goes behind the standard library's three, and ahead of any other copy of us.
# An upgrade may move it, as to a newer Python's folder; `site` then finds it, more slowly.
_RUN = """\
import sys
sys.path.insert(3, {parent})
try:
    from sigil_hook_cli.{module} import main
except ModuleNotFoundError:
    import site
    site.main()
    from sigil_hook_cli.{module} import main
main()"""


def isolated_python(module: str, *options: str) -> list[str]:
    """Return a command that runs a module's `main`, whatever the environment and folder hold."""
    parent = os.path.dirname(wire.PACKAGE)
    code = _RUN.format(parent=ascii(parent), module=module)
    return [sys.executable, "-I", *options, "-c", code]
