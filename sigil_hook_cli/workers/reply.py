"""A decision as the reply that a launcher prints. Every worker gives the same bytes."""

from sigil_hook_cli import wire
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.gate import Decision
from sigil_hook_cli.hosts.output import as_line, deny_output, result_object

Request = tuple[list[str], dict[str, str], str, float, bytes]


def read_request(request: Request) -> tuple[bytes, Invocation]:
    arguments, env, cwd, deadline, payload = request
    return payload, Invocation(arguments, env, cwd, deadline)


def reply_for(decision: Decision, invocation: Invocation) -> tuple[str, bytes, bytes]:
    """The verdict, then what goes to stdout and to stderr."""
    lines = decision.case.trace if decision.case else []
    trace = "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")
    outcome, case = decision
    host = wire.flag_value(invocation.arguments, "--host")
    if host == wire.PROGRAM_HOST:
        policy_hash, task = (case.policy_hash, case.session) if case else (None, None)
        output = as_line(result_object(outcome, policy_hash, task))
    else:
        output = deny_output(host, outcome) if isinstance(outcome, Denial) else b""
    return wire.DENY if isinstance(outcome, Denial) else wire.ALLOW, output, trace
