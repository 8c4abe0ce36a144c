"""The Python API. Every function is thread-safe, and fails closed unless a `Config` says otherwise.

The adapters are the modules `anthropic`, `claude_agent`, `langchain`, `openrouter` and `agentpay`.
"""

from sigil_hook_cli.sdk.check import (
    check_intent,
    check_intent_async,
    check_tool_call,
    check_tool_call_async,
)
from sigil_hook_cli.sdk.config import Config
from sigil_hook_cli.sdk.frameworks import FRAMEWORKS, Framework
from sigil_hook_cli.sdk.result import Intent, Result, build_rejection_context
from sigil_hook_cli.sdk.usage import (
    check_model_budget,
    check_model_budget_async,
    clear_model_usage,
    get_model_usage,
    record_model_usage,
)
from sigil_hook_cli.verdicts import Permit, Waiver

__all__ = [
    "FRAMEWORKS",
    "Config",
    "Framework",
    "Intent",
    "Permit",
    "Result",
    "Waiver",
    "build_rejection_context",
    "check_intent",
    "check_intent_async",
    "check_model_budget",
    "check_model_budget_async",
    "check_tool_call",
    "check_tool_call_async",
    "clear_model_usage",
    "get_model_usage",
    "record_model_usage",
]
