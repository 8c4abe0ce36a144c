"""Before a call is forwarded: the gate, and then the policy that its result will be held to."""

import json
import time
from typing import Any, NamedTuple

from sigil_hook_cli.calls.mcp import host_spelling
from sigil_hook_cli.case import Case
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.gate import gate
from sigil_hook_cli.results.policy_format import PolicyError, covered_tools
from sigil_hook_cli.results.response_policy import (
    ResponsePolicy,
    Trusted,
    local_response_policy,
    verify_response_policy,
)

_TRUSTED_KEYS = ("public_key", "key_id", "issuer", "tenant_id", "revocation_epoch")


class Authorized(NamedTuple):
    case: Case
    tool: str  # <server id>.<tool name>

    def policy(self) -> ResponsePolicy | None:
        """As of now; None if the tool is not covered. Raises Denial."""
        try:
            policy = self._from_sign() if self.case.response_policy else self._from_warrant()
        except PolicyError as error:
            raise Denial(
                Code.RESULT_POLICY_INVALID, f"The policy for the result was refused: {error}."
            ) from None
        if policy is None and self.tool in self.case.settings.results.get("covered_tools", ()):
            message = "The settings need this tool's result inspected, but it has no policy."
            raise Denial(Code.RESULT_POLICY_INVALID, message)
        return policy

    def _from_sign(self) -> ResponsePolicy:
        case, values = self.case, self.case.settings.results
        assert case.response_policy and case.call
        if missing := [name for name in _TRUSTED_KEYS if name not in values]:
            raise PolicyError(f"[results] in the settings has no {missing[0]} to verify it with")
        known = {name: values[name] for name in _TRUSTED_KEYS}
        trusted = Trusted(
            **known, task_id=str(case.call.task_id), policy_hash=str(case.policy_hash)
        )
        return verify_response_policy(case.response_policy, trusted, time.time())

    def _from_warrant(self) -> ResponsePolicy | None:
        warrant, call = self.case.warrant, self.case.call
        response = warrant.policy.get("mcp", {}).get("response", {}) if warrant else {}
        if not warrant or not call or self.tool not in covered_tools(response):
            return None
        return local_response_policy(warrant.policy, warrant.hash, str(call.task_id), time.time())


def authorize(params: Any, server_id: str, task_id: str, invocation: Invocation) -> Authorized:
    """Raises Denial."""
    params = params if isinstance(params, dict) else {}
    name = params.get("name")
    payload = {"params": params.get("arguments"), "task_id": task_id, "name": ""}
    if name and isinstance(name, str):
        # As hosts spell it, so that one line of [tools] serves the hook and the proxy.
        payload["name"] = f"mcp__{host_spelling(server_id)}__{host_spelling(name)}"
        payload["mcp_server"] = {"name": server_id, "tool": name}
    outcome, case = gate(json.dumps(payload).encode(), invocation)
    if isinstance(outcome, Denial):
        raise outcome
    assert case  # only broken settings leave none
    return Authorized(case, f"{server_id}.{name}")
