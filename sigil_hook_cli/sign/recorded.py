"""Rulings made from the signed answers in a ledger entry, verified again. Sign is not asked."""

from sigil_hook_cli.calls.envelope import local_intent
from sigil_hook_cli.calls.manifest import Manifest
from sigil_hook_cli.calls.masked import is_masked
from sigil_hook_cli.calls.model import Call, Part
from sigil_hook_cli.calls.wire_format import WireFormat
from sigil_hook_cli.core.codes import Code, received_code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats import commit
from sigil_hook_cli.ruling import Evidence, Ruling
from sigil_hook_cli.sign.request import request_for
from sigil_hook_cli.sign.verify import VerificationError, verify_evidence


def reuse(
    call: Call, policy_hash: str, earlier: Call, manifest: Manifest, evidence: Evidence
) -> Ruling | None:
    """Return Sign's allow of an earlier call, if Sign was then asked what it would be asked now.

    `manifest` and `evidence` are the earlier call's.
    """
    is_same = [part.intent for part in earlier.parts] == [part.intent for part in call.parts]
    if not is_same or evidence.policy_hash != policy_hash:
        return None
    # In the frozen format, an MCP call goes to Sign under another action than its intent has.
    if manifest.wire == WireFormat.FROZEN or len(evidence.signed_answers) != len(call.parts):
        return None
    permits = [verify_evidence(answer).permit for answer in evidence.signed_answers]
    return Ruling(permits[0], evidence) if permits[0] and all(permits) else None


def decide_again(call: Call, evidence: Evidence, manifest: Manifest, code: str | None) -> Ruling:
    """Return the ruling that Sign's recorded answers amount to.

    Each answer is also tied to the call. `code` is the recorded denial's, which Sign does not sign.
    """
    permits = []
    for index, part in enumerate(call.parts):
        try:
            answer = evidence.signed_answers[index]
            verified = verify_evidence(answer)
        except (VerificationError, IndexError):
            return Ruling(_unverified("does not verify"), evidence)
        if not _is_about(answer["tx_commit"], call, part, manifest):
            return Ruling(_unverified("is about another call"), evidence)
        if verified.permit is None:
            code = Code.HOLD_REQUIRED if verified.decision == "PENDING" else code
            denial = Denial(received_code(code or Code.POLICY_VIOLATION), "Sign did not allow it.")
            return Ruling(denial, evidence)
        permits.append(verified.permit)
    return Ruling(permits[0], evidence)


def _is_about(tx_commit: str, call: Call, part: Part, manifest: Manifest) -> bool:
    if manifest.wire == WireFormat.FROZEN and is_masked(call):
        return True  # Sign got the credential and the ledger did not, so only the chain ties them
    if request_for(call, part, manifest, "")["txCommit"] == tx_commit:
        return True
    # Entries of version 0.1.0 are about requests that held the whole projection.
    return commit.digest(local_intent(call, part, manifest)) == tx_commit


def _unverified(problem: str) -> Denial:
    return Denial(Code.VERIFICATION_FAILED, f"Sign's recorded answer {problem}.")
