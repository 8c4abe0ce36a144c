"""Decides what the client may have of the server's answer to a covered call."""

import collections
import functools
import os
import sys
import time
from collections.abc import Mapping
from typing import Any

from sigil_hook_cli import jsonrpc
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats import commit
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.ledger import chain
from sigil_hook_cli.ledger.store import ledger_in
from sigil_hook_cli.results.bindings import Bindings, Execution
from sigil_hook_cli.results.decision import check_result
from sigil_hook_cli.results.frame import (
    FAILURE,
    Projection,
    ProjectionError,
    project_call_tool_result,
    sha256,
)
from sigil_hook_cli.results.inspection import ALLOW, BLOCK, INVALID, REDACT
from sigil_hook_cli.results.operator_scanner import Scanner
from sigil_hook_cli.results.policy_format import SCANNER_DEADLINE_MS
from sigil_hook_cli.results.proxy.authorize import Authorized
from sigil_hook_cli.results.proxy.scanner_command import run_scanner
from sigil_hook_cli.results.redact import RedactionError, apply_redactions

_KEPT = ("executionId", "compiledPolicyDigest", "observe")


def disclose(line: jsonrpc.RpcLine, call: Authorized, env: Mapping[str, str]) -> bytes:
    """Inspect and record a result. Return its line or a redacted copy, or raise Denial."""
    assert line.message
    decision: JsonObject = {}
    disclosed = None
    try:
        result = _as_result(line.message)
        projection = project_call_tool_result(result)
        decision = _decide(projection, line, call, env)
        if decision["disposition"] == ALLOW:
            disclosed = line.raw
        elif decision["disposition"] == REDACT:
            redacted = apply_redactions(result, decision, projection)
            disclosed = jsonrpc.encode(_as_message(line.message, redacted))
    except ProjectionError as error:
        decision["reason"] = error.reason
    except RedactionError:
        decision["reason"] = "redaction_impossible"
    except Exception as error:
        decision["reason"] = INVALID if isinstance(error, Denial) else FAILURE
    if (scan := decision.get("scannerEvidence", {})).get("status") == "failed":
        warn(f"the scanner failed ({scan['reason']}); check scanner under [results]")
    if disclosed is None:
        raise withhold(call, decision["reason"], decision)
    _record(call, decision["disposition"], decision)
    return disclosed


def warn(text: str) -> None:
    print(f"sigil-hook mcp-proxy: {text}", file=sys.stderr)


def withhold(call: Authorized, reason: str, decision: JsonObject | None = None) -> Denial:
    try:
        _record(call, BLOCK, (decision or {}) | {"reason": reason})
    except Denial as denial:
        return denial
    return Denial(Code.RESULT_BLOCKED, f"Disclosure of the tool's result was denied ({reason}).")


def _is_final_result(message: JsonObject) -> bool:
    return "result" in message and message["result"].get("resultType", "complete") == "complete"


def _as_result(message: JsonObject) -> JsonObject:
    """Return a message as a tool's result. An error or a question becomes structured content."""
    if message.keys() - {"id", "result", "error"} != {"jsonrpc"} or message["jsonrpc"] != "2.0":
        raise ProjectionError(FAILURE)
    if _is_final_result(message):
        return {name: value for name, value in message["result"].items() if name != "resultType"}
    if "error" in message:
        return {"content": [], "structuredContent": message["error"]}
    if message["result"]["resultType"] == "input_required":
        question = dict(message["result"])
        # MCP has the client echo this exactly and never read it, so the model does not see it.
        if isinstance(question.get("requestState"), str):
            del question["requestState"]
        return {"content": [], "structuredContent": question}
    raise ProjectionError(FAILURE)  # such as a task, whose result would come by another route


def _as_message(message: JsonObject, redacted: JsonObject) -> JsonObject:
    if _is_final_result(message):
        return message | {"result": message["result"] | redacted}
    if "error" in message:
        return message | {"error": redacted["structuredContent"]}
    return message | {"result": message["result"] | redacted["structuredContent"]}


def _decide(
    projection: Projection, line: jsonrpc.RpcLine, call: Authorized, env: Mapping[str, str]
) -> JsonObject:
    judged, evidence, policy = call.decision.call, call.decision.evidence, call.policy()
    assert policy and judged and line.message
    authorization = [evidence.policy_hash, call.decision.clock, list(evidence.signed_answers)]
    execution = Execution(
        execution_id=os.urandom(16).hex(),
        authorization_binding=commit.digest(authorization),
        request_id_digest=commit.digest(line.message["id"]),
        request_digest=judged.binding_digest,
        result_digest=sha256(line.raw),
        projection_digest=projection.digest,
    )
    # The policy's tenant has been verified against the trusted one.
    claims = policy.payload["tenantId"], str(judged.task_id), str(evidence.policy_hash)
    bindings = Bindings(execution, *claims, call.tool, execution.execution_id)
    scanner, values = None, call.settings.results
    if "scanner" in values:
        folder = os.path.dirname(call.settings.path)
        transport = functools.partial(run_scanner, values["scanner"], folder, env)
        scanner = Scanner(transport, values.get("scanner_timeout_ms", SCANNER_DEADLINE_MS))
    return check_result(policy, projection, bindings, execution, scanner=scanner, past_escapes=True)


def _record(call: Authorized, disposition: str, decision: JsonObject) -> None:
    """Record the decision on a result, with no digest of it: one could give a short secret away."""
    evidence, session, judged = call.decision.evidence, call.decision.session, call.decision.call
    details: dict[str, Any] = {
        "event": f"result of {call.tool}: {decision['reason']}",
        "authority": call.settings.authority,
        "policy_hash": evidence.policy_hash,
        "disposition": disposition,
        "reason": decision["reason"],
        "findings": collections.Counter(each["ruleId"] for each in decision.get("findings", ())),
        "scanner": decision.get("scannerEvidence"),
        **{name: decision[name] for name in _KEPT if name in decision},
    }
    with ledger_in(call.settings.state_dir).writing() as connection:
        tool = judged.tool if judged else None
        chain.append(connection, time.time(), disposition, details, session=session, tool=tool)
