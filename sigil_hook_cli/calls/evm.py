"""An on-chain call's fields, read exactly. What cannot be read is left out, and never made up."""

import re
from typing import Any

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats.canon import MAX_SAFE_INTEGER
from sigil_hook_cli.formats.strict_json import JsonObject

CONTRACT_CALL = "contract.call"
_PREFIXES = ("wallet.", "contract.")
_MAX_HEX_DIGITS = 1024  # far beyond any amount, and within what int() converts quickly
_WORD_DIGITS = 64
_ADDRESS_PADDING = "0" * 24
# By selector: the address's name and word, then the amount's word.
_ERC20 = {
    "0xa9059cbb": ("recipient", 0, 1),  # transfer
    "0x23b872dd": ("recipient", 1, 2),  # transferFrom
    "0x095ea7b3": ("spender", 0, 1),  # approve
    "0x39509351": ("spender", 0, 1),  # increaseAllowance
    "0xd505accf": ("spender", 1, 2),  # permit
}


def is_on_chain(action: str) -> bool:
    return action.startswith(_PREFIXES)


def describe(action: str, given: JsonObject) -> JsonObject:
    """Return the input under the names that the manifest projects. None stands for absent."""
    preferred, other = ("value", "amount") if action == CONTRACT_CALL else ("amount", "value")
    written = given[preferred] if preferred in given else given.get(other)
    amount = exact_amount(written)
    chain = _agreed("chain", given, ("chainId", "chain_id"))
    to = _agreed("recipient", given, ("to", "targetAddress", "recipient"))
    # A contract call's value is ETH whatever token is named, so it stays under the ETH limit.
    sends_eth = action == CONTRACT_CALL and "value" in given and (amount or "").strip("0.")
    return {
        "to": to if isinstance(to, str) else None,
        "amount": amount,
        "unreadable": "amount" if amount is None and written is not None else None,
        "token": None if sends_eth else given.get("token") or None,
        "chainId": int(chain) if _is_whole(chain) and chain else None,
        "calldata": calldata(given) if action == CONTRACT_CALL else None,
    }


def exact_amount(value: Any) -> str | None:
    if _is_whole(value):
        return str(int(value))
    text = value.strip() if isinstance(value, str) else ""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        return text
    if re.fullmatch(f"0x(0|[1-9a-fA-F][0-9a-fA-F]{{0,{_MAX_HEX_DIGITS}}})", text):
        return str(int(text, 16))
    return None


def calldata(given: JsonObject) -> str | None:
    written = given["calldata"] if isinstance(given.get("calldata"), str) else given.get("data")
    found = isinstance(written, str) and re.fullmatch("(?:0[xX])?([0-9a-fA-F]*)", written.strip())
    return "0x" + found[1].lower() if found and len(found[1]) % 2 == 0 else None


def decode(data: str, to: str | None) -> JsonObject | None:
    """Decode normalised calldata into `metadata.evm`. In doubt, give the selector alone."""
    selector, arguments = data[:10], data[10:]
    if len(selector) < 10:
        return None
    decoded = {"selector": selector}
    if selector not in _ERC20:
        return decoded
    name, address_at, amount_at = _ERC20[selector]
    address, amount = (
        arguments[n * _WORD_DIGITS :][:_WORD_DIGITS] for n in (address_at, amount_at)
    )
    if len(amount) < _WORD_DIGITS or not address.startswith(_ADDRESS_PADDING):
        return decoded
    if re.fullmatch("0x[0-9a-f]{40}", target := (to or "").strip().lower()):
        decoded["token_target"] = target
    recipient = "0x" + address.removeprefix(_ADDRESS_PADDING)
    return decoded | {name: recipient, "token_amount": str(int(amount, 16))}


def _is_whole(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= MAX_SAFE_INTEGER and value == int(value)


def _agreed(what: str, given: JsonObject, keys: tuple[str, ...]) -> Any:
    """Return the value that synonymous keys agree on, so the policy and the tool read the same."""
    values = [given[key] for key in keys if given.get(key) not in (None, "")]
    if len({str(value).strip().lower() for value in values}) > 1:
        raise Denial(Code.INPUT_MALFORMED, f"The call names more than one {what}.")
    return values[0] if values else None
