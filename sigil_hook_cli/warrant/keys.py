"""The table of blocks and keys: how each value is read, where it is stored, and since when."""

import re
from typing import NamedTuple

from sigil_hook_cli.calls.model import HTTP_METHODS
from sigil_hook_cli.warrant import numbers, readers
from sigil_hook_cli.warrant.model import Version, WarrantError
from sigil_hook_cli.warrant.readers import Reader, dedupe, each, steps, word

ALWAYS, V2_0, V2_1, V2_2, V2_3 = (0, 0), (2, 0), (2, 1), (2, 2), (2, 3)
NEWEST = V2_3


class Key(NamedTuple):
    read: Reader
    since: Version = ALWAYS
    field: str = ""  # A dotted path, * being the name in the key. Empty: the key in camelCase.
    read_before_2_0: Reader | None = None
    accumulates: bool = False


class Block(NamedTuple):
    since: Version
    keys: dict[str, Key]


_METHODS = " ".join(HTTP_METHODS)
_EFFECT_WORDS = """read create overwrite append truncate delete rename copy hard_link symlink chmod
    chown xattr execute egress"""
_GIT_WORDS = """status diff log add commit fetch pull_ff_only push_fast_forward create_branch
    create_tag reset_hard clean rewrite_history delete_ref force_push mirror_push prune_remote
    change_remote change_protection change_credentials delete_repository"""
_DATABASE_WORDS = """select insert update merge delete truncate create_table drop_table add_column
    drop_column alter_column_type add_constraint drop_constraint create_index drop_index
    create_schema drop_schema create_database alter_database drop_database create_routine
    replace_routine execute_routine change_trigger change_row_security grant revoke
    create_extension"""

# Keys that hold a name of the author's choice, and the form of that name.
_NAMES = {
    "http.method_rules": _METHODS.replace(" ", "|"),
    "cap": "[A-Za-z0-9_-]+",
    "token": "[A-Za-z0-9_]+",
}

_BOOL = Key(readers.boolean)
_INT = Key(numbers.integer)
_TEXT = Key(readers.verbatim)
_LIST = Key(readers.plain_list)
_LOWER_LIST = Key(steps(readers.plain_list, each(str.lower)))
_METHOD_LIST = Key(steps(readers.filled_list, each(word(_METHODS)), dedupe), V2_0)
_PATTERNS = Key(steps(readers.filled_list, each(readers.pattern), dedupe))
_RAW_LIST = Key(readers.raw_list)
_RAW_PATTERNS = Key(steps(readers.raw_list, each(readers.pattern), dedupe))
_ROOTS = Key(steps(readers.raw_list, each(readers.root)))
_PROVIDERS = Key(steps(readers.raw_list, each(word("generic github gitlab bitbucket"))))
_EFFECTS = Key(steps(readers.raw_list, each(word(_EFFECT_WORDS))))
_GIT_OPERATIONS = Key(steps(readers.raw_list, each(word(_GIT_WORDS))))
_DATABASE_OPERATIONS = Key(steps(readers.raw_list, each(word(_DATABASE_WORDS))))
_classes = steps(readers.sorted_set, each(word("malicious_url pii prompt_injection secret")))
_profile = readers.matching("[A-Za-z0-9][A-Za-z0-9._-]{0,127}", "a name such as scanner-v1")

_CONTROLS = {
    "require_approval": Key(readers.approvals, V2_0),
    "require_shim": Key(readers.boolean, V2_0),
}
_TOOL_CALLS = {
    "allowed": Key(readers.filled_list, read_before_2_0=readers.plain_list),
    "bash.blocked_commands": _LIST,
    "web_fetch.blocked_domains": _LIST,
    "file_write.blocked_paths": _LIST,
    "email.require_approval": Key(readers.boolean, read_before_2_0=readers.lax_boolean),
    "email.allowed_recipients": _LOWER_LIST,
    "email.blocked_recipients": _LOWER_LIST,
    "http.allowed_methods": _METHOD_LIST,
    "http.blocked_methods": _METHOD_LIST,
    "http.allowed_hosts": Key(steps(readers.filled_list, each(readers.host), dedupe), V2_0),
    "http.method_rules.*.deny": Key(readers.boolean, V2_1, "httpMethodRules.*.deny"),
    "http.method_rules.*.require_query_matches": Key(
        readers.verbatim, V2_1, "httpMethodRules.*.requireQueryMatches"
    ),
}
_MCP = {
    "allowed_servers": _PATTERNS,
    "allowed_tools": _PATTERNS,
    "blocked_tools": _PATTERNS,
    "require_approval": _PATTERNS,
    "require_shim": _BOOL,
    "response.web_fetch_tools": Key(readers.sorted_set, V2_2, "response.webFetchTools"),
    "response.http_tools": Key(readers.sorted_set, V2_2, "response.httpTools"),
    "response.deterministic_ruleset": Key(
        word("sof-response-rules-v1"), V2_2, "response.deterministicRuleset"
    ),
    "response.block_classes": Key(_classes, V2_2, "response.blockClasses"),
    "response.redact_classes": Key(_classes, V2_3, "response.redactClasses"),
    "response.scanner.required": Key(readers.boolean, V2_3, "response.scanner.required"),
    "response.scanner.profile": Key(_profile, V2_3, "response.scanner.profile"),
    "response.scanner.classes": Key(_classes, V2_3, "response.scanner.classes"),
    "response.scanner.min_confidence": Key(
        numbers.confidence, V2_3, "response.scanner.minConfidence"
    ),
    "response.observe_classes": Key(_classes, V2_3, "response.observe.classes"),
    "response.observe_until": Key(readers.instant, V2_3, "response.observe.until"),
}
_SOFT_LIMITS = {
    "daily_tool_calls": Key(numbers.integer, read_before_2_0=numbers.integer_prefix),
    "daily_evm_limit_eth": Key(numbers.daily_eth),
    "cap.*.max_count": Key(numbers.integer, V2_0, "caps.*.maxCount"),
    "cap.*.max_sum_usd": Key(numbers.money, V2_0, "caps.*.maxSumUsd"),
    "cap.*.window": Key(steps(readers.unquoted, word("day hour task")), V2_0, "caps.*.window"),
    "cap.*.action": Key(steps(readers.unquoted, readers.pattern), V2_0, "caps.*.action"),
    "cap.*.group_by": Key(readers.unquoted, V2_0, "caps.*.groupBy"),
    "cap.*.amount_field": Key(readers.unquoted, V2_0, "caps.*.amountField"),
}
_EXECUTION_LIMITS = {
    "max_tool_calls_per_task": _INT,
    "max_tool_calls_per_hour": _INT,
    "max_model_tokens_per_task": _INT,
    "max_model_spend_usd_per_task": Key(numbers.money),
}
_EVM = {
    "allowed_actions": Key(readers.filled_list),
    "allowed_chains": Key(numbers.chain_ids),
    "max_transaction_eth": Key(numbers.float_prefix),
    "consensus_threshold_eth": Key(numbers.float_prefix),
    "consensus_require_hold": Key(
        readers.boolean, ALWAYS, "requireHold", steps(readers.verbatim, readers.lax_boolean)
    ),
    "require_calldata_enrichment": Key(readers.boolean, V2_1),
    "calldata_unknown_selector": Key(
        steps(readers.without_comment, str.lower, word("allow deny")), V2_1
    ),
    "token.*.max_transaction": Key(readers.verbatim, field="tokenRules.*.maxTransaction"),
    "token.*.consensus_threshold": Key(readers.verbatim, field="tokenRules.*.consensusThreshold"),
    "token.*.decimals": Key(numbers.token_decimals, field="tokenRules.*.decimals"),
    "token.*.addresses": Key(
        steps(readers.verbatim, _LOWER_LIST.read), field="tokenRules.*.addresses", accumulates=True
    ),
    "chain_actions": Key(
        steps(readers.matching("", "no value; indent `<chain id>: <actions>` below it"), dict)
    ),
}
_REPOSITORY = {
    "roots": _ROOTS,
    "block_outside_writes": _BOOL,
    "protect_git_history": _BOOL,
    "protect_sensitive_files": _BOOL,
    "git_providers": _PROVIDERS,
    "require_shim": _BOOL,
}
_FILESYSTEM = {
    "actions": _RAW_PATTERNS,
    "blocked_paths": _RAW_PATTERNS,
    "write_roots": _ROOTS,
    "read_roots": _ROOTS,
    "allowed_effects": _EFFECTS,
    "protected_effects": _EFFECTS,
    "protected_file_classes": _RAW_LIST,
    "protected_class_catalog": _TEXT,
    "max_files_per_action": _INT,
    "max_bytes_written_per_task": _INT,
    "max_bytes_deleted_per_task": _INT,
    "max_destructive_effects_per_task": _INT,
    "require_shim": _BOOL,
}
_GIT = {
    "actions": _RAW_PATTERNS,
    "filesystem_actions": _RAW_PATTERNS,
    "protected_refs": _RAW_PATTERNS,
    "providers": _PROVIDERS,
    "allowed_remote_schemes": Key(steps(readers.raw_list, each(word("https ssh")))),
    "allowed_operations": _GIT_OPERATIONS,
    "blocked_operations": _GIT_OPERATIONS,
    "require_approval": _GIT_OPERATIONS,
    "max_ref_changes_per_task": _INT,
    "require_shim": _BOOL,
}
_DATABASE = {
    "actions": _RAW_PATTERNS,
    "allowed_resources": Key(steps(readers.raw_list, each(readers.resource), dedupe)),
    "protected_environments": _RAW_LIST,
    "allowed_operations": _DATABASE_OPERATIONS,
    "require_approval": _DATABASE_OPERATIONS,
    "routine_catalog": _TEXT,
    "require_read_only_for_select": _BOOL,
    "deny_unreviewed_indirect_effects": _BOOL,
    "max_schema_changes_per_task": _INT,
    "statement_timeout_ms": _INT,
    "lock_timeout_ms": _INT,
    "require_shim": _BOOL,
}

BLOCKS = {
    "tool_calls": Block(ALWAYS, _TOOL_CALLS | _CONTROLS),
    "custom": Block(ALWAYS, _CONTROLS),
    "mcp": Block(V2_0, _MCP),
    "soft_limits": Block(ALWAYS, _SOFT_LIMITS | _CONTROLS),
    "execution_limits": Block(ALWAYS, _EXECUTION_LIMITS | _CONTROLS),
    "evm": Block(ALWAYS, _EVM | _CONTROLS),
    "repository": Block(V2_1, _REPOSITORY),
    "filesystem": Block(V2_1, _FILESYSTEM),
    "git": Block(V2_1, _GIT),
    "database": Block(V2_1, _DATABASE),
}


def table_form(written: str) -> tuple[str, str]:
    """Return a key as the table spells it, and the name that its * stands for."""
    head, _, leaf = written.rpartition(".")
    family, _, name = head.rpartition(".")
    if family not in _NAMES:
        return written, ""
    if not re.fullmatch(_NAMES[family], name):
        return "", ""
    return f"{family}.*.{leaf}", name.upper() if family == "token" else name


def field_path(block: str, written: str) -> tuple[str, ...] | None:
    """Return where a key's value is stored in its block, or None if the block has no such key."""
    form, name = table_form(written)
    key = BLOCKS[block].keys.get(form)
    if key is None:
        return None
    if key.field:
        return tuple(key.field.replace("*", name).split("."))
    first, *rest = form.replace(".", "_").split("_")
    return (first + "".join(map(str.capitalize, rest)),)


def require_version(since: Version, version: Version, number: int, feature: str) -> None:
    if version < since:
        raise WarrantError(
            number,
            f"{feature} needs version {since[0]}.{since[1]} or later; "
            f"write `version: {since[0]}.{since[1]}.0` above the first heading",
        )
