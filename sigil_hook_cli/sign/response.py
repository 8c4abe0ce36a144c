"""What an HTTP reply claims, before any signature is checked. No I/O."""

import re
from typing import Any, NamedTuple

from sigil_hook_cli.core.codes import Code, received_code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats import strict_json
from sigil_hook_cli.formats.strict_json import JsonError, JsonObject
from sigil_hook_cli.ruling import PolicyTriple
from sigil_hook_cli.sign.exchange import Reply

MAX_MESSAGE_CHARACTERS = 500
_PLAIN_TOKEN = r"[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}"
_POLICY_FIELDS = (
    "compiled_response_policy",
    "compiled_policy_digest",
    "compiled_policy_envelope_digest",
)
_ALLOW_FIELDS = frozenset(
    ("status", "message", "policy_hash", "task_id", "intent_attestation", "decision_record")
).union(_POLICY_FIELDS)
_REFUSALS = {
    401: (Code.AUTH_FAILURE, "Sign did not accept the API key"),
    403: (Code.AUTH_FAILURE, "Sign refused access with this API key"),
    413: (Code.INPUT_OVERSIZE, "The request is too large for Sign"),
    429: (Code.RATE_LIMITED, "Sign's rate limit was reached"),
}


class Claim(NamedTuple):
    body: JsonObject
    denial: Denial | None  # None for a well-formed allow, which has yet to be verified


def read(reply: Reply, api_key: str) -> Claim:
    if reply.status is None:
        return Claim({}, _no_status(reply))
    body, problem = _parse(reply)
    if reply.status == 200 and body.get("status") in ("ALLOWED", "APPROVED"):
        problem = _allow_problem(body)
        return Claim({}, _invalid(200, problem)) if problem else Claim(body, None)
    if reply.status in (200, 202) and body.get("status") == "PENDING":
        denial = _hold(reply.status, body, api_key)
        return Claim(body if denial.code == Code.HOLD_REQUIRED else {}, denial)
    denial = _refusal(reply.status, body, problem, api_key)
    # Anything else can only be evidence of a denial.
    return Claim(body if body.get("status") == "DENIED" else {}, denial)


def response_policy(allow: JsonObject) -> PolicyTriple | None:
    if _POLICY_FIELDS[0] not in allow:
        return None
    token, digest, envelope_digest = (allow[name] for name in _POLICY_FIELDS)
    return token, digest, envelope_digest


def without_key(text: str, api_key: str) -> str:
    return text.replace(api_key, "[API key]")


def _parse(reply: Reply) -> tuple[JsonObject, str | None]:
    if reply.problem:
        return {}, reply.problem
    try:
        return strict_json.parse_object(reply.body, max_bytes=len(reply.body)), None
    except JsonError as error:
        return {}, f"the body is not strict JSON: {error}"


def _no_status(reply: Reply) -> Denial:
    if reply.reach == "answered" and not reply.refused_by_proxy:
        return Denial(Code.RESPONSE_INVALID, f"Sign's answer is incomplete: {reply.problem}.")
    return Denial(Code.UNREACHABLE, f"Sign could not be reached: {reply.problem}.")


def _allow_problem(body: JsonObject) -> str | None:
    if not body.keys() <= _ALLOW_FIELDS:
        return "the allow has an unknown field"
    if not all(isinstance(value, str) for value in body.values()):
        return "the allow has a field that is not a string"
    policy = [body[name] for name in _POLICY_FIELDS if name in body]
    if policy and (len(policy) != len(_POLICY_FIELDS) or not all(policy)):
        return "the allow has only part of a response policy"
    return None


def _hold(status: int, body: JsonObject, api_key: str) -> Denial:
    ids = [body[name] for name in ("holdId", "hold_id") if name in body]
    if not ids or not isinstance(ids[0], str) or not ids[0] or ids[0] != ids[-1]:
        return _invalid(status, "the hold has no id, or two that differ")
    message = _message(body, api_key) or "Sign holds this call for an operator's approval."
    return Denial(Code.HOLD_REQUIRED, message, hold_id=_token(ids[0], api_key))


def _refusal(status: int, body: JsonObject, problem: str | None, api_key: str) -> Denial:
    stated_code = body.get("error_code")
    code, message = _token(stated_code, api_key), _message(body, api_key)
    denied = body.get("status") == "DENIED" and isinstance(stated_code, str) and stated_code != ""
    if denied and status in (200, 403):
        return Denial(
            received_code(code or Code.POLICY_VIOLATION), message or "Sign denied this call."
        )
    said = ": ".join(filter(None, (f"HTTP {status}", code, message)))
    if status in _REFUSALS:
        own_code, cause = _REFUSALS[status]
        return Denial(own_code, f"{cause} ({said}).")
    if code and (
        status // 100 == 4 or (status // 100 == 5 and code == Code.LIMIT_STORE_UNAVAILABLE)
    ):
        return Denial(received_code(code), message or f"Sign refused the request (HTTP {status}).")
    if status // 100 == 2:
        return _invalid(status, problem or "the body is not a decision that fits this status")
    return Denial(Code.RESPONSE_INVALID, f"Sign gave no decision ({said}).")


def _invalid(status: int, problem: str) -> Denial:
    return Denial(Code.RESPONSE_INVALID, f"Sign's answer (HTTP {status}) is invalid: {problem}.")


def _token(value: Any, api_key: str) -> str | None:
    if isinstance(value, str) and re.fullmatch(_PLAIN_TOKEN, value) and api_key not in value:
        return value
    return None


def _message(body: JsonObject, api_key: str) -> str:
    """Return Sign's message as one printable line."""
    message = body.get("message")
    if not isinstance(message, str):
        return ""
    # In this order: removing a character could complete the key, and a cut could hide its end.
    line = "".join(filter(str.isprintable, " ".join(message.split())))
    line = without_key(line, api_key)
    return line if len(line) <= MAX_MESSAGE_CHARACTERS else line[:MAX_MESSAGE_CHARACTERS] + "..."
