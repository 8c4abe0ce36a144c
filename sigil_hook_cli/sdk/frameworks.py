"""The framework ids that Sigil knows. It is advice: Sign takes any well-formed id."""

from typing import Literal, NamedTuple


class Framework(NamedTuple):
    id: str
    display_name: str
    integration_type: Literal["adapter", "documentation"]
    language: str
    entry_point: str  # a module of this package's, or a command


_PACKAGE = "sigil_hook_cli.sdk"
FRAMEWORKS = {
    framework.id: framework
    for framework in (
        Framework("agent-hooks", "Any program", "adapter", "python", _PACKAGE),
        Framework("anthropic-sdk", "Anthropic SDK", "adapter", "python", f"{_PACKAGE}.anthropic"),
        Framework("langchain", "LangChain", "adapter", "python", f"{_PACKAGE}.langchain"),
        Framework("openrouter", "OpenRouter", "adapter", "python", f"{_PACKAGE}.openrouter"),
        Framework("agentpay", "AgentPay", "adapter", "python", f"{_PACKAGE}.agentpay"),
        Framework("claude-code", "Claude Code", "adapter", "any", "sigil-hook install claude-code"),
        Framework("cowork", "Cowork", "adapter", "any", "sigil-hook plugin --host cowork"),
        Framework("codex", "Codex", "adapter", "any", "sigil-hook install codex"),
        Framework("hermes", "Hermes", "adapter", "any", "sigil-hook install hermes"),
        Framework("openclaw", "OpenClaw", "adapter", "javascript", "sigil-hook install openclaw"),
        Framework("nemoclaw", "NemoClaw", "adapter", "javascript", "sigil-hook install openclaw"),
        Framework("eliza", "ELIZA", "adapter", "javascript", "sigil-hook install eliza"),
        Framework("ironclaw", "IronClaw", "documentation", "rust", "sigil-hook check"),
    )
}
