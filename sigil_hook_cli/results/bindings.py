"""What ties a decision to one execution of one call, and the members of a decision that say so."""

from typing import Any, NamedTuple

from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.results.policy_format import is_digest, matches

RESULT_TYPE = "application/vnd.modelcontextprotocol.call-tool-result+json"


class Execution(NamedTuple):
    """The caller defines what the four digests in the middle are of; they are only compared."""

    execution_id: str  # 32 hexadecimal digits
    authorization_binding: str
    request_id_digest: str
    request_digest: str
    result_digest: str
    projection_digest: str


class Bindings(NamedTuple):
    execution: Execution
    tenant_id: str
    task_id: str
    policy_hash: str
    tool: str  # <server id>.<tool name>
    idempotency_key: str
    content_type: str = RESULT_TYPE

    def hold_for(self, trusted: Execution, projection_digest: str, payload: JsonObject) -> bool:
        execution_id, *digests = self.execution
        claims = [payload[name] for name in ("tenantId", "taskId", "policyHash")]
        return (
            self.execution == trusted
            and matches("[0-9a-f]{32}", execution_id)
            and all(map(is_digest, digests))
            and self.execution.projection_digest == projection_digest
            and [self.tenant_id, self.task_id, self.policy_hash] == claims
            and self.tool in payload["coveredTools"]
            and self.content_type == RESULT_TYPE
            and matches("(?s).+", self.idempotency_key)
        )

    def as_members(self, compiled_policy_digest: str | None) -> JsonObject:
        execution = self.execution
        return {
            "executionId": _hex(execution.execution_id, 32),
            "requestIdDigest": _hex(execution.request_id_digest),
            "tenantId": _label(self.tenant_id),
            "taskId": _label(self.task_id),
            "tool": _label(self.tool),
            "policyHash": _hex(self.policy_hash),
            "compiledPolicyDigest": _hex(compiled_policy_digest),
            "authorizationBinding": _hex(execution.authorization_binding),
            "requestDigest": _hex(execution.request_digest),
            "resultDigest": _hex(execution.result_digest),
            "projectionDigest": _hex(execution.projection_digest),
            "contentType": RESULT_TYPE,
        }


def _hex(value: Any, digits: int = 64) -> str:
    return str(value) if matches(f"[0-9a-f]{{{digits}}}", value) else "0" * digits


def _label(value: Any) -> str:
    return value if isinstance(value, str) and value else "invalid"
