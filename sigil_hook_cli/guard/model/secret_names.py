"""Which names of files say that they hold secrets."""

import re

from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.text import has_wildcard, plain

_SECRET_NAME = re.compile(
    r"\.env(?:[._*-].*)?|.+\.env|\.dev\.vars|id_(?:rsa|dsa|ecdsa|ed25519)[^.]*(?:\.bak|\.old)?"
    r"|ssh_host_\w+_key|.+[_-](?:rsa|ed25519)|.+\.(?:key|pem|p12|pfx|ppk|jks|keystore)"
    r"|[._]netrc|\.git-credentials|\.pgpass|\.pypirc|\.my\.cnf|\.vault-token|\.s3cfg|\.boto"
    r"|(?:application_default_)?credentials\.json|(?:.+[-_.])?service[-_]?account(?:[-_]?key)?\.json"
    r"|client_secret.*\.json"
)
_NOT_A_SECRET = re.compile(
    r"(?:^|[._-])(?:examples?|samples?|template|tmpl|tpl|dist|defaults?|schema|pub|public|pubkey)"
    r"(?:$|\.)|\.(?:[cm]?[jt]sx?|py|md|go|rs|rb|j2)$|^go\.env$"
)
_CERTIFICATE = re.compile(
    r"(?!.*(?:key|priv))(?:.*(?:cert|chain|bundle|crt|csr|crl)|(?:.*[-_.]|root)?ca\b).*\.pem"
)
_COMMON_NAMES = (".env", ".env.local", ".env.production", "id_rsa", "id_ed25519")


def has_secret_name(name: str) -> bool:
    """Return whether a file's name, or a pattern that is aimed at such names, is a secret's."""
    name = name.lower()
    if _SECRET_NAME.fullmatch(written := plain(name)):
        return not _NOT_A_SECRET.search(written) and not _CERTIFICATE.match(written)
    if not has_wildcard(name) or has_wildcard(name[:1]):
        return False
    return any(patterns.name_matches(name, common) for common in _COMMON_NAMES)
