"""Sign as the authority: one request for each part of a call, all under one time limit."""

import functools
import os
import time
import uuid

from sigil_hook_cli.calls.envelope import wire_intent
from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.case import Case
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.settings.load import Settings, SignSettings
from sigil_hook_cli.sign.client import Endpoint, SignClient
from sigil_hook_cli.sign.request import build_request
from sigil_hook_cli.verdicts import Denial, Permit

_TIME_TO_RECORD_SECONDS = 0.5


def requests_for(call: Call, settings: Settings) -> list[JsonObject]:
    manifest = settings.manifest
    return [
        build_request(manifest.framework, settings.sign.agent_id, wire_intent(call, part, manifest))
        for part in call.parts
    ]


def decide(call: Call, case: Case) -> Permit:
    sign = case.settings.sign
    api_key, case.policy_hash = credentials(sign)
    if case.invocation.env.get("SIGIL_API_URL", sign.api_url) not in ("", sign.api_url):
        raise Denial(
            "SIGIL_CONFIG_INVALID",
            "SIGIL_API_URL differs from the origin in use, and the environment never chooses "
            "the origin. Unset it, or name the origin with --api-url.",
        )
    client = client_for(sign)
    deadline = min(
        time.monotonic() + sign.timeout_ms / 1000,
        case.invocation.deadline - _TIME_TO_RECORD_SECONDS,
    )
    case.call = call = call._replace(task_id=call.task_id or str(uuid.uuid4()))
    permits = []
    for request in requests_for(call, case.settings):
        answer = client.authorize(
            request,
            api_key=api_key,
            policy_hash=case.policy_hash,
            timeout_ms=max(1, round((deadline - time.monotonic()) * 1000)),
            trace=case.trace.append if case.settings.verbose else None,
        )
        if answer.evidence:
            case.evidence.append(answer.evidence)
        if isinstance(answer.outcome, Denial):
            raise answer.outcome
        permits.append(answer.outcome)
    return permits[0]


def credentials(sign: SignSettings) -> tuple[str, str]:
    if not sign.api_key:
        missing = "API key (api_key under [sign], the plugin's option, or SIGIL_API_KEY)"
    elif not sign.policy_hash:
        missing = "policy hash (policy_hash under [sign], --policy-hash, or SIGIL_POLICY_HASH)"
    else:
        return sign.api_key, sign.policy_hash
    raise Denial("SIGIL_CONFIG_MISSING", f"Sign is the authority, but there is no {missing}.")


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
