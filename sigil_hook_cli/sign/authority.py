"""Decides a whole call by asking Sign: one request for each part, all under one time limit."""

import functools
import os
import time
import uuid
from collections.abc import Callable

from sigil_hook_cli.calls.model import MODEL_INFERENCE, Call, Part
from sigil_hook_cli.calls.tool_effect import ToolEffect
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial, Permit, Waiver, as_denial
from sigil_hook_cli.ruling import Evidence, Ruling
from sigil_hook_cli.settings.load import Settings, SignSettings
from sigil_hook_cli.sign.client import Answer, Endpoint, SignClient
from sigil_hook_cli.sign.request import request_for


def decide(
    call: Call, settings: Settings, invocation: Invocation, meanwhile: Callable[[], object]
) -> Ruling:
    """Rule on a call by Sign's answers. Any error comes back as a denial.

    `meanwhile` is called while an answer is on its way.
    """
    sign, evidence = settings.sign, Evidence()
    trace: list[str] = []
    outcome: Permit | Waiver | Denial
    try:
        api_key, policy_hash = credentials(sign)
        evidence = Evidence(policy_hash)
        _refuse_another_origin(sign, invocation)
        client = client_for(sign)
        deadline = min(
            time.monotonic() + sign.timeout_ms / 1000,
            invocation.work_deadline(),
        )
        call = call._replace(task_id=call.task_id or str(uuid.uuid4()))
        evidence = evidence._replace(task_id=call.task_id)
        permits = []
        for part in call.parts:
            answer = client.authorize(
                request_for(call, part, settings.manifest, sign.agent_id),
                api_key=api_key,
                policy_hash=policy_hash,
                timeout_ms=max(1, round((deadline - time.monotonic()) * 1000)),
                meanwhile=meanwhile,
                trace=trace.append if settings.verbose else None,
            )
            evidence = _with_answer(evidence, answer)
            permits.append(_permit_in(answer, part, invocation.waivers))
            if isinstance(answer.outcome, Denial):
                evidence = evidence._replace(waived=answer.outcome)
        outcome = next((permit for permit in permits if isinstance(permit, Waiver)), permits[0])
    except Exception as error:
        outcome = as_denial(error)
    return Ruling(outcome, evidence._replace(trace=tuple(trace)))


def _refuse_another_origin(sign: SignSettings, invocation: Invocation) -> None:
    if invocation.env.get("SIGIL_API_URL", sign.api_url) not in ("", sign.api_url):
        raise Denial(
            Code.CONFIG_INVALID,
            "SIGIL_API_URL differs from the origin in use, and the environment never chooses "
            "the origin. Unset it, or name the origin with --api-url.",
        )


def _with_answer(evidence: Evidence, answer: Answer) -> Evidence:
    signed = evidence.signed_answers + ((answer.evidence,) if answer.evidence else ())
    return evidence._replace(signed_answers=signed, response_policy=answer.response_policy)


def _permit_in(answer: Answer, part: Part, waivers: tuple[str, ...]) -> Permit | Waiver:
    """Return Sign's permit, or a waiver if the program asked for one in this case. Else raise."""
    if not isinstance(answer.outcome, Denial):
        return answer.outcome
    if answer.unsigned_allow and "unverified" in waivers:
        return Waiver("unverified")
    # Money that has moved cannot be called back.
    if answer.reach == "no_response" and "fail_open" in waivers and not _moves_money(part):
        return Waiver("fail_open")
    raise answer.outcome


def _moves_money(part: Part) -> bool:
    action: str = part.intent["action"].lower()
    has_amount = part.effect == ToolEffect.EVM or "amount" in part.intent
    return (has_amount or action.startswith(("wallet", "contract"))) and action != MODEL_INFERENCE


def credentials(sign: SignSettings) -> tuple[str, str]:
    if not sign.api_key:
        missing = "API key (api_key under [sign], the plugin's option, or SIGIL_API_KEY)"
    elif not sign.policy_hash:
        missing = "policy hash (policy_hash under [sign], --policy-hash, or SIGIL_POLICY_HASH)"
    else:
        return sign.api_key, sign.policy_hash
    raise Denial(Code.CONFIG_MISSING, f"Sign is the authority, but there is no {missing}.")


def client_for(sign: SignSettings) -> SignClient:
    """Return the client that holds this endpoint's connections. A changed CA gets a new one."""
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
