"""Whether a value that stands where a credential would is one.

The surer the place, the less is asked of the value: anything after `password=` will do, while
the value of a `key` must look random.
"""

import re

# After a `$`, a long word with both cases and a digit inside is more of a password, not a name.
NO_NAME = r"(?-i:(?=\w{8})(?=\w*[a-z])(?=\w*[A-Z])(?=\w*\d[A-Za-z]))"
# A variable, a template's slot, a path, an option, or a word that stands in for a value.
_NO_VALUE = (
    r"(?is)[$%{<`(].*[}>`)%]|\$\d|%[sd]|(?:~|\.\.?|@|file:)/.*|/[a-z0-9_.-]*(?:/[\w.-]*)*|-.*"
    rf"|\$(?!{NO_NAME})[a-z_{{(].*"
    r"|[\W0x_]*|withheld|redacted|(?:your|my)[-_ ].*here|your[-_ ].*|.*\.\.\."
    r"|(?-i:[A-Z_]+_(?:KEY|TOKEN|SECRET|PASSWORD))"
    r"|[\w-]{0,16}0{20,}"  # a token that is masked already
    r"|true|false|yes|no|on|off|none|null|nil|undefined|required|optional|prompt|stdin"
    r"|(?:os|process|self|this|args|config|settings|env|var|secrets|req|request)\.[a-z_.]+"
)
_CODE = (
    r"(?i:str(?:ing)?|bytes|int(?:eger)?|number|bool(?:ean)?|any|text|object|secretstr|value)"
    r"|[a-z_]+(?:\.[A-Za-z_]+)+|_[a-z_]+|[a-z]+(?:[A-Z][a-z]+)*(?:Password|Token|Secret|Key)"
    r"|(?i:(?:[a-z_]*_)?(?:pwd?|pass|password|token|secret|key|bearer))"
)


def is_password(value: str) -> bool:
    return len(value) >= 3 and not re.fullmatch(_NO_VALUE, value)


def is_secret(value: str) -> bool:
    """Tell whether a value is long enough for a key. A coin's address is a `token` too."""
    is_long = len(value) >= 8 or (len(value) >= 6 and not value.isalpha())
    return is_long and is_password(value) and not re.fullmatch("0x[0-9a-fA-F]{40}", value)


def is_opaque(value: str) -> bool:
    """Tell whether a value is a key, and not the next word of a sentence."""
    return is_secret(value) and (len(value) >= 20 or not re.fullmatch(r"[A-Za-z][a-z.-]*", value))


def is_made_up(value: str) -> bool:
    """Tell whether a value is unlike the words, names and files that could stand in its place."""
    is_plain = re.fullmatch(
        r"[A-Za-z_ .:/=-]*|[\d.:]*|\S*\.[a-z]{2,7}|\w+://.*|[a-z_]+=[^=]+", value
    )
    return is_secret(value) and not is_plain


def is_random(value: str) -> bool:
    runs = re.findall("[A-Za-z0-9]{16,}|[0-9a-f-]{36}", re.sub("%2[BF]|[+_]", "", value))
    is_mixed = any(not run.isalpha() and not run.isdigit() for run in runs)
    return is_mixed and is_secret(value) and not re.search(r"\.[a-z]{2,7}$", value)


def is_code(value: str) -> bool:
    """Tell whether a bare value is more likely a type or a variable, as in `password: str`."""
    return bool(re.fullmatch(_CODE, value))
