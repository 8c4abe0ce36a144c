"""Puts a call to the gate before it is forwarded, and finds the policy for its result."""

import json
import time
from typing import Any, NamedTuple

from sigil_hook_cli.calls.mcp import host_spelling
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.gate import Decision, gate
from sigil_hook_cli.results.policy_format import PolicyError, covered_tools
from sigil_hook_cli.results.response_policy import (
    ResponsePolicy,
    Trusted,
    local_response_policy,
    verify_response_policy,
)
from sigil_hook_cli.ruling import PolicyTriple
from sigil_hook_cli.settings.load import Settings

_TRUSTED_KEYS = ("public_key", "key_id", "issuer", "tenant_id", "revocation_epoch")


class Authorized(NamedTuple):
    """A call that the gate has let through."""

    decision: Decision
    settings: Settings  # the decision's
    tool: str  # <server id>.<tool name>

    def policy(self) -> ResponsePolicy | None:
        """Return the result's policy as of now, or None if the tool is not covered.

        Raises Denial if the tool needs a policy and has none that can be trusted.
        """
        triple = self.decision.evidence.response_policy
        try:
            policy = self._from_sign(triple) if triple else self._from_warrant()
        except PolicyError as error:
            message = f"The policy for the result was refused: {error}."
            raise Denial(Code.RESULT_POLICY_INVALID, message) from None
        if policy is None and self.tool in self.settings.results.get("covered_tools", ()):
            message = "The settings need this tool's result inspected, but it has no policy."
            raise Denial(Code.RESULT_POLICY_INVALID, message)
        return policy

    def _from_sign(self, triple: PolicyTriple) -> ResponsePolicy:
        call, values = self.decision.call, self.settings.results
        assert call  # Sign was asked about it
        if missing := [name for name in _TRUSTED_KEYS if name not in values]:
            raise PolicyError(f"[results] in the settings has no {missing[0]} to verify it with")
        known = {name: values[name] for name in _TRUSTED_KEYS}
        policy_hash = str(self.decision.evidence.policy_hash)
        trusted = Trusted(**known, task_id=str(call.task_id), policy_hash=policy_hash)
        return verify_response_policy(triple, trusted, time.time())

    def _from_warrant(self) -> ResponsePolicy | None:
        warrant, call = self.decision.evidence.warrant, self.decision.call
        response = warrant.policy.get("mcp", {}).get("response", {}) if warrant else {}
        if not warrant or not call or self.tool not in covered_tools(response):
            return None
        return local_response_policy(warrant.policy, warrant.hash, str(call.task_id), time.time())


def authorize(params: Any, server_id: str, task_id: str, invocation: Invocation) -> Authorized:
    """Put a `tools/call` request to the gate. Raise Denial unless it may be forwarded."""
    params = params if isinstance(params, dict) else {}
    name = params.get("name")
    payload = {"params": params.get("arguments"), "task_id": task_id, "name": ""}
    if name and isinstance(name, str):
        # As hosts spell it, so that one line of [tools] serves the hook and the proxy.
        payload["name"] = f"mcp__{host_spelling(server_id)}__{host_spelling(name)}"
        payload["mcp_server"] = {"name": server_id, "tool": name}
    decision = gate(json.dumps(payload).encode(), invocation)
    if isinstance(decision.outcome, Denial):
        raise decision.outcome
    assert decision.settings  # broken ones deny every MCP call
    return Authorized(decision, decision.settings, f"{server_id}.{name}")
