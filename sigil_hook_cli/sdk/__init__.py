"""The Python API. Every function is thread-safe, and fails closed unless a `Config` says otherwise.

The adapters are the modules `anthropic`, `claude_agent`, `langchain`, `openrouter` and `agentpay`.
"""

from sigil_hook_cli.core.verdicts import Permit, Waiver
from sigil_hook_cli.results.bindings import Bindings, Execution
from sigil_hook_cli.results.decision import (
    check_result,
    check_result_async,
    verify_and_check_result,
)
from sigil_hook_cli.results.frame import Projection, ProjectionError, project_call_tool_result
from sigil_hook_cli.results.operator_scanner import NotAuthenticated, Scanner
from sigil_hook_cli.results.policy_format import PolicyError
from sigil_hook_cli.results.redact import RedactionError, apply_redactions
from sigil_hook_cli.results.response_policy import (
    ResponsePolicy,
    Triple,
    Trusted,
    verify_response_policy,
)
from sigil_hook_cli.sdk.config import Config
from sigil_hook_cli.sdk.frameworks import FRAMEWORKS, Framework
from sigil_hook_cli.sdk.questions import (
    check_intent,
    check_intent_async,
    check_tool_call,
    check_tool_call_async,
)
from sigil_hook_cli.sdk.result import Intent, Result, build_rejection_context
from sigil_hook_cli.sdk.usage import (
    check_model_budget,
    check_model_budget_async,
    clear_model_usage,
    get_model_usage,
    record_model_usage,
)

__all__ = [
    "FRAMEWORKS",
    "Bindings",
    "Config",
    "Execution",
    "Framework",
    "Intent",
    "NotAuthenticated",
    "Permit",
    "PolicyError",
    "Projection",
    "ProjectionError",
    "RedactionError",
    "ResponsePolicy",
    "Result",
    "Scanner",
    "Triple",
    "Trusted",
    "Waiver",
    "apply_redactions",
    "build_rejection_context",
    "check_intent",
    "check_intent_async",
    "check_model_budget",
    "check_model_budget_async",
    "check_result",
    "check_result_async",
    "check_tool_call",
    "check_tool_call_async",
    "clear_model_usage",
    "get_model_usage",
    "project_call_tool_result",
    "record_model_usage",
    "verify_and_check_result",
    "verify_response_policy",
]
