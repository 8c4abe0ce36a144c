"""For a transfer that AgentPay is about to sign. It fails closed, whatever the `Config` says."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sigil_hook_cli.calls import evm
from sigil_hook_cli.sdk.config import Config
from sigil_hook_cli.sdk.questions import Question, tool_question
from sigil_hook_cli.sdk.result import Result

FRAMEWORK = "agentpay"


def check_transfer(
    transfer: Mapping[str, Any],
    config: Config | None = None,
    *,
    tx_commit: str | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> Result:
    """Judge and record a transfer.

    `transfer` has `to` or `recipient`, `amount`, `chainId`, and perhaps `token`, `walletAction`.

    A model may have written it, so the commit and the metadata are taken only from their keywords.
    """
    return _question(transfer, config, tx_commit, metadata).ask()


async def check_transfer_async(
    transfer: Mapping[str, Any],
    config: Config | None = None,
    *,
    tx_commit: str | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> Result:
    return await _question(transfer, config, tx_commit, metadata).ask_async()


def _question(
    transfer: Mapping[str, Any],
    config: Config | None,
    tx_commit: str | None,
    metadata: Mapping[str, Any] | None,
) -> Question:
    action = str(transfer.get("walletAction") or "wallet.transfer")
    action = action if evm.is_on_chain(action) else f"wallet.{action}"  # never a tool's rules
    arguments = dict(transfer)
    if "amount" in arguments:
        arguments.pop("value", None)  # which a contract call would be judged by instead
    for key in ("chainId", "chain_id"):
        if isinstance(arguments.get(key), str):
            with contextlib.suppress(ValueError):
                arguments[key] = int(arguments[key], 0)
    closed = replace(config or Config(), fail_mode="closed")
    return tool_question(
        action, arguments, closed, FRAMEWORK, txCommit=tx_commit, metadata=metadata
    )
