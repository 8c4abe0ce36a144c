"""The gate's verdict for the imaginary user of the guard's cases. A dry run writes nothing."""

import json
import os
from unittest import mock

from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.gate import gate

ENV = {"HOME": "/home/dev"}


def code_for(tool, tool_input, cwd="/home/dev/project"):
    payload = json.dumps({"cwd": cwd, "tool_name": tool, "tool_input": tool_input}).encode()
    with mock.patch.object(os, "environ", ENV):
        outcome = gate(payload, Invocation([], ENV, "/"), dry_run=True).outcome
    code = outcome.code if isinstance(outcome, Denial) else None
    assert code != "SIGIL_HOOK_INTERNAL", tool_input
    return code
