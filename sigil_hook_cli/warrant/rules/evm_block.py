"""The `evm` block: chain, action, amount or token, calldata, and consensus holds."""

from decimal import Decimal

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.warrant.rules import amounts
from sigil_hook_cli.warrant.rules.judged_intent import NO_SHIM, JudgedIntent

_AMOUNT_REQUIRED_FROM = (2, 1)
_AMOUNT_FORM = 'Give it as a string: "1.5" in whole units, or digits alone in base units.'
_TOO_MUCH = "The amount is above the Warrant's limit for one transaction."
_TOKEN_FIELDS = {"max_transaction": "maxTransaction", "consensus_threshold": "consensusThreshold"}


def check(call: JudgedIntent, chain_id: int | None) -> tuple[str | None, Decimal | None]:
    """Deny the call, or return the rule that holds it and the ETH that it sends, if any."""
    block = call.policy["evm"]
    call.refuse_if_shim_required("evm")
    _check_chain_and_action(call, block, chain_id)
    if call.intent.get("token") is None:
        eth = _eth_amount(call)
        consensus = None if eth is None else _check_eth(call, block, eth)
    else:
        eth, consensus = None, _check_token(call, block)
    consensus = _check_decoded(call, block) or consensus
    if block.get("requireCalldataEnrichment") and call.action == "contract.call":
        message = f"The Warrant requires calldata that a trusted shim has decoded. {NO_SHIM}"
        rule = call.rule("evm", "require_calldata_enrichment")
        raise Denial(Code.CALLDATA_ENRICHMENT_REQUIRED, message, rule=rule)
    return (consensus if block.get("requireHold") else None) or call.approval_rule("evm"), eth


def _check_chain_and_action(call: JudgedIntent, block: JsonObject, chain_id: int | None) -> None:
    if isinstance(chain_id, bool) or chain_id not in block["allowedChains"]:
        message = "The call names no chain that the Warrant allows."
        raise Denial(Code.CHAIN_NOT_ALLOWED, message, rule=call.rule("evm", "allowed_chains"))
    on_chain = block.get("chainActions", {}).get(str(chain_id))
    if call.action not in (on_chain or block["allowedActions"]):
        message = "The Warrant does not allow this action on this chain."
        rule = call.rule("evm", "chain_actions" if on_chain else "allowed_actions")
        raise Denial(Code.ACTION_NOT_ALLOWED, message, rule=rule)


def _eth_amount(call: JudgedIntent) -> Decimal | None:
    written = call.intent.get("amount")
    if written is None and call.warrant.version < _AMOUNT_REQUIRED_FROM:
        return None
    eth = amounts.in_whole_units(written, amounts.ETH_DECIMALS)
    if eth is None:
        code, fault = (
            (Code.AMOUNT_REQUIRED, "missing")
            if written is None
            else (Code.AMOUNT_INVALID, "malformed")
        )
        rule = call.rule("evm", "max_transaction_eth")
        raise Denial(code, f"The amount is {fault}. {_AMOUNT_FORM}", rule=rule)
    return eth


def _check_eth(call: JudgedIntent, block: JsonObject, eth: Decimal) -> str | None:
    """Deny an amount over the limit; return the threshold's rule if it is over that."""
    limit, threshold = block["maxTransactionEth"], block.get("consensusThresholdEth")
    if eth > amounts.from_number(limit):
        rule = call.rule("evm", "max_transaction_eth", limit)
        raise Denial(Code.AMOUNT_EXCEEDED, _TOO_MUCH, rule=rule)
    if threshold is not None and eth > amounts.from_number(threshold):
        return call.rule("evm", "consensus_threshold_eth", threshold)
    return None


def _check_token(call: JudgedIntent, block: JsonObject) -> str | None:
    """Check a token's amount as `_check_eth` checks ETH, under the token's own rule."""
    symbol, token = _token_rule(call, block)
    target = (call.intent.get("targetAddress") or "").lower()
    if "addresses" in token and target not in token["addresses"]:
        message = "The target is not an address that the Warrant pins for this token."
        raise Denial(
            Code.TOKEN_NOT_ALLOWED, message, rule=call.rule("evm", f"token.{symbol}.addresses")
        )
    decimals_rule = call.rule("evm", f"token.{symbol}.decimals")
    if "decimals" not in token:
        message = "The Warrant gives no decimals for this token, so the amount cannot be checked."
        raise Denial(Code.TOKEN_AMOUNT_INVALID, message, rule=decimals_rule)
    amount = amounts.in_whole_units(call.intent.get("amount"), token["decimals"])
    if amount is None:
        message = f"The amount is missing or malformed. {_AMOUNT_FORM}"
        raise Denial(Code.TOKEN_AMOUNT_INVALID, message, rule=decimals_rule)
    if rule := _rule_exceeded(call, symbol, "max_transaction", amount):
        raise Denial(Code.TOKEN_AMOUNT_EXCEEDED, _TOO_MUCH, rule=rule)
    return _rule_exceeded(call, symbol, "consensus_threshold", amount)


def _check_decoded(call: JudgedIntent, block: JsonObject) -> str | None:
    """Check an ERC-20 call, which sends no ETH, by the rule of the token pinned to its contract."""
    target, amount = (call.field(f"metadata.evm.token_{name}") for name in ("target", "amount"))
    for symbol, token in block.get("tokenRules", {}).items():
        if target in token.get("addresses", ()):
            moved = call.intent | {"token": symbol, "amount": amount, "targetAddress": target}
            return _check_token(JudgedIntent(call.warrant, moved), block)
    return None


def _token_rule(call: JudgedIntent, block: JsonObject) -> tuple[str, JsonObject]:
    named = call.intent["token"].lower()
    for symbol, token in block.get("tokenRules", {}).items():
        if named == symbol.lower() or named in token.get("addresses", ()):
            return symbol, token
    message = "The Warrant does not allow this token."
    raise Denial(Code.TOKEN_NOT_ALLOWED, message, rule="## evm: no rule for the token")


def _rule_exceeded(call: JudgedIntent, symbol: str, key: str, amount: Decimal) -> str | None:
    written = call.policy["evm"]["tokenRules"][symbol].get(_TOKEN_FIELDS[key])
    if written is None:
        return None
    rule = call.rule("evm", f"token.{symbol}.{key}", written)
    limit = amounts.from_text(written)
    if limit is None:
        message = "The Warrant's limit for this token is not a number, so it cannot be checked."
        raise Denial(Code.TOKEN_AMOUNT_INVALID, message, rule=rule)
    return rule if amount > limit else None
