"""The body of an authorize request."""

import json
import uuid

from sigil_hook_cli.calls.envelope import wire_intent
from sigil_hook_cli.calls.manifest import Manifest
from sigil_hook_cli.calls.model import Call, Part
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats import commit
from sigil_hook_cli.formats.canon import CanonError
from sigil_hook_cli.formats.strict_json import JsonObject

MAX_REQUEST_BYTES = 102_400


def request_for(call: Call, part: Part, manifest: Manifest, agent_id: str) -> JsonObject:
    intent = wire_intent(call, part, manifest)
    request = build_request(manifest.framework, agent_id, intent, part.chain_id)
    return {**request, **call.sender.request}


def build_request(
    framework: str, agent_id: str, intent: JsonObject, chain_id: int | None = None
) -> JsonObject:
    try:
        tx_commit = commit.digest(intent)
    except CanonError as error:
        raise Denial(Code.INPUT_MALFORMED, f"The call cannot be sent: {error}.") from None
    return {
        "framework": framework,
        "agentId": agent_id,
        "txCommit": tx_commit,
        "request_nonce": str(uuid.uuid4()),
        **({} if chain_id is None else {"chainId": chain_id}),
        "intent": intent,
    }


def encode_request(request: JsonObject) -> bytes:
    try:
        text = json.dumps(request, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
        body = text.encode()
    except ValueError:
        raise Denial(
            Code.INPUT_MALFORMED,
            "The call cannot be sent: it holds a number or a string that has no JSON form.",
        ) from None
    if len(body) > MAX_REQUEST_BYTES:
        raise Denial(
            Code.INPUT_OVERSIZE,
            f"The request to Sign would be {len(body):,} bytes; "
            f"its limit is {MAX_REQUEST_BYTES:,}. "
            "Each double quote, backslash, tab or line break takes two.",
        )
    return body
