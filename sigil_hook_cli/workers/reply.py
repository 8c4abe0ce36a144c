"""Turns a decision into the reply that a launcher prints. Every worker gives the same bytes."""

from sigil_hook_cli import wire
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.gate import Decision
from sigil_hook_cli.hosts.answers import answers_of

Request = tuple[list[str], dict[str, str], str, float, bytes]


def read_request(request: Request) -> tuple[bytes, Invocation]:
    arguments, env, cwd, deadline, payload = request
    return payload, Invocation(arguments, env, cwd, deadline)


def reply_for(decision: Decision, invocation: Invocation) -> tuple[str, bytes, bytes]:
    """Return the verdict, then what goes to stdout and what goes to stderr."""
    outcome, evidence = decision.outcome, decision.evidence
    answers = answers_of(wire.flag_value(invocation.arguments, "--host"))
    output = answers.output(outcome, evidence.policy_hash, decision.session)
    trace = "".join(f"{line}\n" for line in evidence.trace).encode(errors="backslashreplace")
    return wire.DENY if isinstance(outcome, Denial) else wire.ALLOW, output, trace
