"""The requests that the Sign double accepts."""

import json
import re
from typing import Any

Json = dict[str, Any]
TOP_TEXT = {  # string field: pattern that it must match in full
    "framework": r"[a-z0-9][a-z0-9-]{0,63}",
    "agentId": r".+",
    "txCommit": r"[0-9a-f]{64}",
    "request_nonce": r"(?ai:[\da-f]{8}-[\da-f]{4}-[1-8][\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12})",
}
INTENT_TEXT = {
    **dict.fromkeys(("action", "targetAddress", "token"), r".+"),
    **dict.fromkeys(("command", "url", "path", "amount", "calldata"), r".*"),
    "method": r"GET|HEAD|OPTIONS|POST|PUT|PATCH|DELETE",
    "task_id": r"[A-Za-z0-9_-]{1,128}",
}


def need(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    need(len(dict(pairs)) == len(pairs), "duplicate key")
    return dict(pairs)


def _check_object(value: Any, texts: dict[str, str], others: set[str], required: set[str]) -> None:
    need(isinstance(value, dict), "the body and its intent must be objects")
    need(required <= value.keys(), f"missing fields {sorted(required - value.keys())}")
    for key in value.keys() - others:
        need(key in texts, f"unknown field {key}")
        need(
            isinstance(value[key], str) and re.fullmatch(texts[key], value[key], re.DOTALL),
            f"invalid {key}",
        )


def parse_request(raw: bytes, need_nonce: bool = True) -> Json:
    """Return the authorize request, or raise ValueError saying what is wrong with it."""
    body: Json = json.loads(
        raw.decode(), object_pairs_hook=_unique, parse_constant=lambda c: need(False, c)
    )
    required = {"intent", *TOP_TEXT} - (set() if need_nonce else {"request_nonce"})
    _check_object(body, TOP_TEXT, {"intent", "chainId"}, required)
    intent, chain = body["intent"], body.get("chainId", 1)
    need(type(chain) is int and 0 < chain < 2**53, "invalid chainId")
    _check_object(intent, INTENT_TEXT, {"arguments", "metadata", "to"}, {"action"})
    to = intent.get("to", "-")
    need(
        to and all(t and isinstance(t, str) for t in (to if isinstance(to, list) else [to])),
        "invalid to",
    )
    need(
        all(isinstance(intent.get(k, {}), dict) for k in ("arguments", "metadata")),
        "object expected",
    )
    need(
        "arguments" not in intent or body["framework"] == "cowork",
        "arguments needs framework cowork",
    )
    json.loads(
        json.dumps(intent.get("arguments")),
        parse_float=lambda n: need(False, f"arguments: {n} is no integer"),
    )
    need(intent["action"] != "http" or "method" in intent, "action http needs a method")
    return body
