"""Sign as the authority: one request for each part of a call, all under one time limit."""

import functools
import os
import time
import uuid
from collections.abc import Callable

from sigil_hook_cli.calls.model import MODEL_INFERENCE, Call, Part
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.case import Case
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial, Permit, Waiver
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.settings.load import SignSettings
from sigil_hook_cli.sign.client import Answer, Endpoint, SignClient
from sigil_hook_cli.sign.request import request_for

_TIME_TO_RECORD_SECONDS = 0.5


def decide(call: Call, case: Case, meanwhile: Callable[[], object]) -> Permit | Waiver:
    sign = case.settings.sign
    api_key, case.policy_hash = credentials(sign)
    if case.invocation.env.get("SIGIL_API_URL", sign.api_url) not in ("", sign.api_url):
        raise Denial(
            Code.CONFIG_INVALID,
            "SIGIL_API_URL differs from the origin in use, and the environment never chooses "
            "the origin. Unset it, or name the origin with --api-url.",
        )
    client = client_for(sign)
    deadline = min(
        time.monotonic() + sign.timeout_ms / 1000,
        case.invocation.deadline - _TIME_TO_RECORD_SECONDS,
    )
    case.call = call = call._replace(task_id=call.task_id or str(uuid.uuid4()))
    permits: list[Permit | Waiver] = []
    for part in call.parts:
        answer = client.authorize(
            request_for(call, part, case.settings.manifest, sign.agent_id),
            api_key=api_key,
            policy_hash=case.policy_hash,
            timeout_ms=max(1, round((deadline - time.monotonic()) * 1000)),
            meanwhile=meanwhile,
            trace=case.trace.append if case.settings.verbose else None,
        )
        if answer.evidence:
            case.evidence.append(answer.evidence)
        case.response_policy = answer.response_policy
        if isinstance(answer.outcome, Denial):
            permits.append(_waiver(answer, answer.outcome, part, case))
        else:
            permits.append(answer.outcome)
    return next((permit for permit in permits if isinstance(permit, Waiver)), permits[0])


def reuse(earlier: JsonObject, call: Call, case: Case) -> Permit | None:
    """Sign's allow in the hook's entry, verified again, if it was asked what we would ask."""
    from sigil_hook_cli.sign.verify import verify_evidence

    _, policy_hash = credentials(case.settings.sign)
    asked = [part["intent"] for part in earlier["call"]["parts"]]
    is_same = earlier["policy_hash"] == policy_hash and asked == [x.intent for x in call.parts]
    evidence = earlier.get("evidence", [])
    if not is_same or earlier["manifest"]["name"] == "cowork" or len(evidence) != len(asked):
        return None
    permits = [verify_evidence(answer).permit for answer in evidence]
    if not all(permits):
        return None
    case.policy_hash, case.evidence = policy_hash, evidence
    case.response_policy = earlier.get("response_policy")
    return permits[0]


def _waiver(answer: Answer, denial: Denial, part: Part, case: Case) -> Waiver:
    """Raises the denial, unless the calling program has asked to go on in just this case."""
    if answer.unsigned_allow and "unverified" in case.invocation.waivers:
        waiver = Waiver("unverified")
    elif answer.reach == "no_response" and "fail_open" in case.invocation.waivers:
        action = part.intent["action"].lower()
        has_amount = part.effect == ToolEffect.EVM or "amount" in part.intent
        if (has_amount or action.startswith(("wallet", "contract"))) and action != MODEL_INFERENCE:
            raise denial  # money that has moved cannot be called back
        waiver = Waiver("fail_open")
    else:
        raise denial
    case.waived = denial
    return waiver


def credentials(sign: SignSettings) -> tuple[str, str]:
    if not sign.api_key:
        missing = "API key (api_key under [sign], the plugin's option, or SIGIL_API_KEY)"
    elif not sign.policy_hash:
        missing = "policy hash (policy_hash under [sign], --policy-hash, or SIGIL_POLICY_HASH)"
    else:
        return sign.api_key, sign.policy_hash
    raise Denial(Code.CONFIG_MISSING, f"Sign is the authority, but there is no {missing}.")


def client_for(sign: SignSettings) -> SignClient:
    """The client that holds this endpoint's connections and keys. A changed CA gets a new one."""
    endpoint = Endpoint(
        sign.api_url, sign.ca_file, sign.proxy, sign.decision_record_jwk, sign.attestation_issuer
    )
    has_ca = sign.ca_file is not None and os.path.exists(sign.ca_file)
    return _client(endpoint, os.stat(sign.ca_file).st_ctime_ns if has_ca and sign.ca_file else 0)


@functools.lru_cache(maxsize=8)
def _client(endpoint: Endpoint, ca_changed: int) -> SignClient:
    return SignClient(endpoint)


# A forked child that wrote to its parent's TLS connection would corrupt it.
os.register_at_fork(after_in_child=_client.cache_clear)
