"""What an approval is bound to.

A call's input may hold a password, so each digest here is keyed with the install's secret.
"""

import json

from sigil_hook_cli import stages
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.install_key import keyed
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.guard.policy import GuardPolicy
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.stages import Judgement, Submission

CARRIED_OVER = "v1:"  # starts the binding of a hold that was opened under format 1
_REWORDED = ("description", "timeout")  # a model that repeats a command seldom repeats these


def approval_binding(key: bytes, submission: Submission, hold: Denial) -> str:
    """Return a digest of this call, held for this reason. It rounds and normalises nothing.

    The reason can change while the call does not, as when a folder becomes a symlink.
    """
    return keyed(key, _call_digest(submission, str(hold)))


def reason_digest(key: bytes, hold: Denial) -> str:
    """Return a digest of why a call is held. Only the rule tells a Warrant's holds apart."""
    return keyed(key, json.dumps([str(hold), hold.rule]))


def carried_over(key: bytes, digest: str) -> str:
    """Return the binding for a hold of format 1, which had the bare digest."""
    return CARRIED_OVER + keyed(key, digest)


def old_binding(key: bytes, submission: Submission, shown: JsonObject) -> str:
    """Return the binding that this call had under format 1, if it was held as `shown` words it."""
    return carried_over(key, _call_digest(submission, f"{shown['code']}: {shown['message']}"))


def is_held_as_shown(
    shown: JsonObject, submission: Submission, judgement: Judgement, policy: GuardPolicy | None
) -> bool:
    """Tell whether a call is still held for the reason that a hold of format 1 gives.

    Such a hold names only the first violation. Any other must follow from the call's text, which
    the operator saw, and not from something on the disk, such as a new symlink.
    """
    hold, found = judgement.ruling.hold, judgement.assessment
    assert hold and submission.call and submission.paths
    if not found or not (found.violations or found.problems):
        return bool(shown["code"] == hold.code)
    codes = {violation.rule.code for violation in found.violations}
    if shown["code"] not in codes | ({Code.GUARD_UNREADABLE} if found.problems else set()):
        return False
    paths = submission.paths
    no_disk = Resolver(paths.cwd, paths.home, paths.project, facts={})
    in_text = stages.assess(submission.call, no_disk, policy, judgement.ruling.evidence.warrant)
    assert in_text  # as the guard is on
    seen = {violation.rule.id for violation in in_text.violations}
    return bool(in_text.problems or not found.problems) and all(
        rule.id in seen or (rule.code == shown["code"] and f"{rule.reason}." in shown["message"])
        for rule, _ in found.violations
    )


def _call_digest(submission: Submission, reason: str) -> str:
    use, call, paths = submission.use, submission.call, submission.paths
    assert use and call and paths  # only a call that was projected can be held
    is_shell = all(part.intent["action"] == "bash" for part in call.parts)
    ignored = _REWORDED if is_shell else ()
    tool_input = {key: value for key, value in use.input.items() if key not in ignored}
    bound = [use.name, use.server, use.server_tool, paths.cwd, tool_input, use.sender, reason]
    return chain.digest(json.dumps(bound, sort_keys=True))
