"""The one table of error codes: what the agent should do about each, and whether it is a fault.

docs/errors.md explains the same codes to the operator, and a test keeps the two in step.
"""

from enum import StrEnum

_IS_FAULT = True  # something went wrong, as against a ruling on the call

_VIOLATION = "Do not rephrase or repeat this call. Tell the user what was stopped."
_OUTAGE = "This is an outage, not a ruling, and no violation. Wait, then try the same call again."
_SET_UP = (
    "This is a set-up problem, not a violation. Tell the user, who can run `sigil-hook doctor`."
)
_RESTATE = "This is not a violation. Correct the call and try again."
_SHRINK = "This is not a violation. Split the work into smaller calls and try again."
_TRY_AGAIN = (
    "This is a fault, not a violation. Try once more, and tell the user if it happens again."
)
_NEW_TASK = "End this run and tell the user: more work needs a new task or a higher limit."
_NO_MORE_MODEL_CALLS = "Make no more model calls. " + _NEW_TASK
_ASK_THE_USER = "Do not work around this; tell the user what you need."
_WAIT_FOR_APPROVAL = (
    "Stop and tell the user that this call is waiting for approval. Do not work around it. "
    "Repeat the same call only once they say that it is approved."
)


class Code(StrEnum):
    """An error code that we know. Each row has its text, its remedy, and whether it is a fault."""

    remedy: str
    is_fault: bool

    def __new__(cls, text: str, remedy: str = "", is_fault: bool = False) -> "Code":
        code = str.__new__(cls, text)
        code._value_, code.remedy, code.is_fault = text, remedy, is_fault
        return code

    # Set-up and faults
    CANARY = "SIGIL_CANARY", "This was a test. Tell the user that the hook works."
    CONFIG_MISSING = "SIGIL_CONFIG_MISSING", _SET_UP, _IS_FAULT
    CONFIG_INVALID = "SIGIL_CONFIG_INVALID", _SET_UP, _IS_FAULT
    PLATFORM_UNSUPPORTED = (
        "SIGIL_PLATFORM_UNSUPPORTED",
        "This is a set-up problem, not a violation. Give the user this message.",
        _IS_FAULT,
    )
    WARRANTY_INVALID = "SIGIL_WARRANTY_INVALID", _SET_UP, _IS_FAULT
    WARRANTY_SIGNATURE_INVALID = "SIGIL_WARRANTY_SIGNATURE_INVALID", _SET_UP, _IS_FAULT
    TOOL_UNCLASSIFIED = (
        "SIGIL_TOOL_UNCLASSIFIED",
        "This is not a violation. Use another tool, or give the user that line.",
    )
    LEDGER_UNAVAILABLE = (
        "SIGIL_LEDGER_UNAVAILABLE",
        "This is a fault, not a violation. Give the user this message.",
        _IS_FAULT,
    )
    BACKUP_FAILED = (
        "SIGIL_BACKUP_FAILED",
        "This is a fault, not a violation. Give the user this message, and do not work around it.",
        _IS_FAULT,
    )
    HOOK_TIMEOUT = "SIGIL_HOOK_TIMEOUT", _TRY_AGAIN, _IS_FAULT
    HOOK_INTERNAL = "SIGIL_HOOK_INTERNAL", _TRY_AGAIN, _IS_FAULT
    DRY_RUN = "SIGIL_DRY_RUN", _VIOLATION

    # Input
    INPUT_MALFORMED = "SIGIL_INPUT_MALFORMED", _RESTATE, _IS_FAULT
    INPUT_DUPLICATE_KEY = "SIGIL_INPUT_DUPLICATE_KEY", _TRY_AGAIN, _IS_FAULT
    INPUT_ENCODING = "SIGIL_INPUT_ENCODING", _TRY_AGAIN, _IS_FAULT
    INPUT_TOO_LARGE = "SIGIL_INPUT_TOO_LARGE", _SHRINK, _IS_FAULT
    INPUT_OVERSIZE = "SIGIL_INPUT_OVERSIZE", _SHRINK, _IS_FAULT
    INPUT_TIMEOUT = "SIGIL_INPUT_TIMEOUT", _TRY_AGAIN, _IS_FAULT
    INPUT_ERROR = "SIGIL_INPUT_ERROR", _TRY_AGAIN, _IS_FAULT
    SCHEMA = "SIGIL_VALIDATION_ERROR_SCHEMA", _RESTATE

    # Sign
    UNREACHABLE = "SIGIL_UNREACHABLE", _OUTAGE, _IS_FAULT
    AUTH_FAILURE = "SIGIL_AUTH_FAILURE", _SET_UP, _IS_FAULT
    RATE_LIMITED = (
        "SIGIL_RATE_LIMITED",
        "This is a rate limit, not a violation. Wait a minute, then try again.",
        _IS_FAULT,
    )
    RESPONSE_INVALID = "SIGIL_RESPONSE_INVALID", _OUTAGE, _IS_FAULT
    INTERNAL_ERROR = "SIGIL_INTERNAL_ERROR", _OUTAGE, _IS_FAULT
    LIMIT_STORE_UNAVAILABLE = "SIGIL_LIMIT_STORE_UNAVAILABLE", _OUTAGE, _IS_FAULT
    NO_POLICY_DEPLOYED = "SIGIL_NO_POLICY_DEPLOYED", _SET_UP, _IS_FAULT
    VERIFICATION_FAILED = "SIGIL_DECISION_VERIFICATION_FAILED", _SET_UP, _IS_FAULT

    # MCP results
    RESULT_BLOCKED = "SIGIL_RESULT_BLOCKED", _VIOLATION
    RESULT_UNAVAILABLE = "SIGIL_RESULT_UNAVAILABLE", _VIOLATION
    RESULT_POLICY_INVALID = (
        "SIGIL_RESULT_POLICY_INVALID",
        "The call did not run. This is a set-up problem: tell the user.",
    )

    # The Warrant
    HOLD_REQUIRED = "SIGIL_CONSENSUS_HOLD_REQUIRED", _WAIT_FOR_APPROVAL
    POLICY_VIOLATION = "SIGIL_POLICY_VIOLATION", _VIOLATION
    TOOL_CALL_NOT_ALLOWED = "SIGIL_POLICY_VIOLATION_TOOL_CALL_NOT_ALLOWED", _VIOLATION
    BLOCKED_COMMAND = "SIGIL_POLICY_VIOLATION_BLOCKED_COMMAND", _VIOLATION
    BLOCKED_PATH = "SIGIL_POLICY_VIOLATION_BLOCKED_PATH", _VIOLATION
    BLOCKED_DOMAIN = "SIGIL_POLICY_VIOLATION_BLOCKED_DOMAIN", _VIOLATION
    BLOCKED_RECIPIENT = "SIGIL_POLICY_VIOLATION_BLOCKED_RECIPIENT", _VIOLATION
    NOT_ON_ALLOWLIST = "SIGIL_POLICY_VIOLATION_NOT_ON_ALLOWLIST", _VIOLATION
    RECIPIENT_NOT_ALLOWED = "SIGIL_POLICY_VIOLATION_RECIPIENT_NOT_ALLOWED", _VIOLATION
    CUSTOM_RULE = "SIGIL_POLICY_VIOLATION_CUSTOM_RULE", _VIOLATION
    ACTION_NOT_ALLOWED = "SIGIL_POLICY_VIOLATION_ACTION_NOT_ALLOWED", _VIOLATION
    CHAIN_NOT_ALLOWED = "SIGIL_VALIDATION_ERROR_CHAIN_NOT_ALLOWED", _VIOLATION
    TOKEN_NOT_ALLOWED = "SIGIL_POLICY_VIOLATION_TOKEN_NOT_ALLOWED", _VIOLATION
    AMOUNT_EXCEEDED = "SIGIL_POLICY_VIOLATION_AMOUNT_EXCEEDED", _VIOLATION
    TOKEN_AMOUNT_EXCEEDED = "SIGIL_POLICY_VIOLATION_TOKEN_AMOUNT_EXCEEDED", _VIOLATION
    AMOUNT_REQUIRED = "SIGIL_POLICY_VIOLATION_AMOUNT_REQUIRED", _VIOLATION
    AMOUNT_INVALID = "SIGIL_POLICY_VIOLATION_AMOUNT_INVALID", _VIOLATION
    TOKEN_AMOUNT_INVALID = "SIGIL_POLICY_VIOLATION_TOKEN_AMOUNT_INVALID", _VIOLATION
    PROVENANCE_REQUIRED = "SIGIL_PROVENANCE_REQUIRED", _VIOLATION
    CALLDATA_ENRICHMENT_REQUIRED = "SIGIL_POLICY_VIOLATION_CALLDATA_ENRICHMENT_REQUIRED", _VIOLATION
    EXECUTION_BOUNDARY_REQUIRED = "SIGIL_POLICY_VIOLATION_EXECUTION_BOUNDARY_REQUIRED", _VIOLATION
    GIT_METADATA_REQUIRED = "SIGIL_POLICY_VIOLATION_GIT_METADATA_REQUIRED", _VIOLATION
    DATABASE_METADATA_REQUIRED = "SIGIL_POLICY_VIOLATION_DATABASE_METADATA_REQUIRED", _VIOLATION
    LOOP_LIMIT_EXCEEDED = "SIGIL_LOOP_LIMIT_EXCEEDED", _NEW_TASK
    AGGREGATE_LIMIT_EXCEEDED = (
        "SIGIL_AGGREGATE_LIMIT_EXCEEDED",
        "Stop making this kind of call and tell the user that a limit has been reached.",
    )
    AGGREGATE_FIELD_MISSING = "SIGIL_AGGREGATE_FIELD_MISSING", _VIOLATION
    MODEL_TOKEN_LIMIT_EXCEEDED = "SIGIL_MODEL_TOKEN_LIMIT_EXCEEDED", _NO_MORE_MODEL_CALLS
    MODEL_SPEND_LIMIT_EXCEEDED = "SIGIL_MODEL_SPEND_LIMIT_EXCEEDED", _NO_MORE_MODEL_CALLS
    MODEL_USAGE_UNAVAILABLE = (
        "SIGIL_MODEL_USAGE_UNAVAILABLE",
        "Stop until the host reports the model's usage.",
    )

    # The guard
    GUARD_DELETE = (
        "SIGIL_GUARD_DELETE",
        "Leave it in place, or ask the user. Do not delete it piece by piece.",
    )
    GUARD_NO_BACKUP = (
        "SIGIL_GUARD_NO_BACKUP",
        "Move it aside under a new name instead, or tell the user what you need.",
    )
    GUARD_DISK = "SIGIL_GUARD_DISK", "Work on an image file instead, or leave this to the user."
    GUARD_DISCARD = (
        "SIGIL_GUARD_DISCARD",
        "Keep that work, or ask the user. Do not discard it piece by piece.",
    )
    GUARD_REMOTE_HISTORY = (
        "SIGIL_GUARD_REMOTE_HISTORY",
        "Push a new commit or a new branch instead.",
    )
    GUARD_SECRET = (
        "SIGIL_GUARD_SECRET",
        "Use an example file such as .env.example, or ask the user.",
    )
    GUARD_DOWNLOAD = (
        "SIGIL_GUARD_DOWNLOAD",
        "Use a package manager, or save it and show it to the user first.",
    )
    GUARD_PERSISTENCE = (
        "SIGIL_GUARD_PERSISTENCE",
        "Set it for one command, or give the user the lines to add.",
    )
    GUARD_DATABASE = (
        "SIGIL_GUARD_DATABASE",
        "Use a reversible migration or a throw-away database instead.",
    )
    GUARD_INFRASTRUCTURE = (
        "SIGIL_GUARD_INFRASTRUCTURE",
        "Show the user a plan or a dry run instead.",
    )
    GUARD_SELF_PROTECTION = "SIGIL_GUARD_SELF_PROTECTION", _ASK_THE_USER
    GUARD_PROTECTED_PATH = "SIGIL_GUARD_PROTECTED_PATH", _ASK_THE_USER
    GUARD_BLOCKED_PATH = "SIGIL_GUARD_BLOCKED_PATH", _ASK_THE_USER
    GUARD_BLOCKED_DOMAIN = "SIGIL_GUARD_BLOCKED_DOMAIN", _ASK_THE_USER
    GUARD_UNKNOWN_TARGET = "SIGIL_GUARD_UNKNOWN_TARGET", "Restate it with the path written out."
    GUARD_UNREADABLE = (
        "SIGIL_GUARD_UNREADABLE",
        "Restate it as simpler Bash commands, one at a time.",
    )


# Sign's codes come in families. One that the table lacks is treated like a relative that it has.
_SIGN_FAMILIES = {
    "SIGIL_API_KEY": Code.AUTH_FAILURE,
    "SIGIL_CONFIG": Code.CONFIG_INVALID,
    "SIGIL_INPUT": Code.INPUT_ERROR,
    "SIGIL_MODEL": Code.MODEL_TOKEN_LIMIT_EXCEEDED,
    "SIGIL_RATE_LIMIT": Code.RATE_LIMITED,
    "SIGIL_WARRANTY": Code.WARRANTY_INVALID,
}


class SignCode(str):
    """A code that Sign sent and the table lacks. It reaches the agent as it came."""

    @property
    def remedy(self) -> str:
        return self._relative().remedy

    @property
    def is_fault(self) -> bool:
        return self._relative().is_fault

    def _relative(self) -> Code:
        relatives = (code for prefix, code in _SIGN_FAMILIES.items() if self.startswith(prefix))
        return next(relatives, Code.POLICY_VIOLATION)


def received_code(text: str) -> Code | SignCode:
    """Return the code for text that may have come from Sign, and so need not be in the table."""
    try:
        return Code(text)
    except ValueError:
        return SignCode(text)
