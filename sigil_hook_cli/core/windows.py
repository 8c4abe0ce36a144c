"""The refusal to run on native Windows, where the guard knows neither the paths nor the shells."""

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial


def refusal() -> Denial:
    return Denial(
        Code.PLATFORM_UNSUPPORTED,
        "sigil-hook does not run on native Windows. Install it, and run the agent, inside WSL.",
    )
