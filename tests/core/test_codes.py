import re
from pathlib import Path

import pytest

from sigil_hook_cli import wire
from sigil_hook_cli.core import messages
from sigil_hook_cli.core.codes import Code, received_code
from sigil_hook_cli.core.verdicts import Denial

PACKAGE = Path(wire.PACKAGE)
ONLY_SIGN_SENDS = {Code.INTERNAL_ERROR, Code.NO_POLICY_DEPLOYED}


def test_an_unknown_code_of_ours_is_an_error():
    with pytest.raises(ValueError):
        Denial("SIGIL_MISSPELT", "message")


def test_signs_own_codes_pass_through_with_their_familys_remedy():
    denial = Denial(received_code("SIGIL_API_KEY_SCOPE_INSUFFICIENT"), "No.")
    assert messages.reason(denial).startswith("SIGIL_API_KEY_SCOPE_INSUFFICIENT: No. This is a set")
    assert denial.code.is_fault
    assert not received_code("SIGIL_HOLD_EXPIRED").is_fault
    assert received_code("SIGIL_UNREACHABLE") is Code.UNREACHABLE


def test_every_code_is_used_and_every_code_of_the_launcher_exists():
    sources = "".join(x.read_text() for x in PACKAGE.rglob("*.py") if x.name != "codes.py")
    used = {Code[name] for name in re.findall(r"\bCode\.([A-Z_]+)", sources)}
    # The launcher imports the table only after a failure, so it spells its codes out.
    used |= set(map(Code, re.findall(r'"(SIGIL_\w+)"', (PACKAGE / "launcher.py").read_text())))
    assert set(Code) - used == ONLY_SIGN_SENDS
