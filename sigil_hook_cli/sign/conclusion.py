"""Turns Sign's reply into an answer: a denial stands as it is, an allow only if it verifies."""

import time
from collections.abc import Callable, Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.sign import jwks, response
from sigil_hook_cli.sign.answer import Answer
from sigil_hook_cli.sign.exchange import Reply
from sigil_hook_cli.sign.verify import Expected, VerificationError, Verified, verify


def conclude(
    reply: Reply,
    expected: Expected,
    key_sets: Iterator[jwks.Keys],
    api_key: str,
    trace: Callable[[str], None],
) -> Answer:
    body, denial = response.read(reply, api_key)
    if denial is not None and "decision_record" not in body:
        trace("verification: nothing to verify")
        return Answer(denial, None, None, reply.reach)
    try:
        verified = _verify(body, expected, key_sets)
    except VerificationError as error:
        trace(f"verification: failed ({error})")
        problem = f"Sign's answer could not be verified ({error.reason}): {error.detail}."
        unsigned = error.reason == "record_missing"
        return Answer(
            denial or Denial(Code.VERIFICATION_FAILED, problem), None, None, "answered", unsigned
        )
    trace(f"verification: {verified.decision}, verified")
    if denial is not None:
        echoes_key = api_key in (verified.evidence["hold_id"] or "")
        return Answer(denial, None if echoes_key else verified.evidence, None, "answered")
    assert verified.permit is not None  # an allow that verifies has one
    return Answer(verified.permit, verified.evidence, response.response_policy(body), "answered")


def _verify(body: JsonObject, expected: Expected, key_sets: Iterator[jwks.Keys]) -> Verified:
    keys = next(key_sets)
    while True:
        try:
            return verify(body, expected, keys, int(time.time()))
        except VerificationError as error:
            if error.reason != "key_unavailable" or not (keys := _next_keys(key_sets)):
                raise


def _next_keys(key_sets: Iterator[jwks.Keys]) -> jwks.Keys:
    try:
        return next(key_sets, {})
    except Denial as outage:
        raise VerificationError("key_unavailable", outage.message.removesuffix(".")) from None
