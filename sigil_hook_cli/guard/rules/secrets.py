"""Which files hold secrets."""

import posixpath
import re

from sigil_hook_cli.guard import patterns

# Below the home folder. A folder counts with all that is in it, less the harmless names below.
_HOME_SECRETS = """.ssh .aws .azure .gnupg .config/gcloud .config/gh/hosts.yml .config/op
.config/doctl .config/rclone/rclone.conf .config/sops/age .kube/config .docker/config.json .npmrc
.cargo/credentials .cargo/credentials.toml .gem/credentials .oci .terraform.d/credentials.tfrc.json
.password-store .local/share/keyrings Library/Keychains .claude/.credentials.json .codex/auth.json
.cache/huggingface/token"""
_SYSTEM_SECRETS = re.compile(r"/etc/(?:g?shadow-?|ssl/private(?:/.*)?)|/proc/[^/]+/environ")
_HARMLESS_THERE = re.compile(r".*\.pub|known_hosts.*|config|authorized_keys|allowed_signers")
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
_NO_REAL_SECRETS = re.compile(
    r"/(?:node_modules|site-packages|testdata|_*fixtures_*)/|^/etc/ssl/certs/"
)
_COMMON_NAMES = (".env", ".env.local", ".env.production", "id_rsa", "id_ed25519")


def has_secret_name(name: str) -> bool:
    name = name.lower()
    if _SECRET_NAME.fullmatch(name):
        return not _NOT_A_SECRET.search(name) and not _CERTIFICATE.match(name)
    if not patterns.is_pattern(name) or patterns.is_pattern(name[:1]):
        return False
    return any(patterns.name_matches(name, common) for common in _COMMON_NAMES)


def is_secret(path: str, home: str, *, whole: bool) -> bool:
    """With `whole`, all that is below `path` is copied or sent."""
    name = posixpath.basename(path)
    if has_secret_name(name) and not _NO_REAL_SECRETS.search(path):
        return True
    if _SYSTEM_SECRETS.fullmatch(path):
        return True
    # Another user's home, or one behind a variable, has the same folders.
    path = re.sub(r"^(?:/root|/home/[^/]+|/Users/[^/]+|[^/]+)(?=/\.)", lambda _: home, path)
    is_above = whole and patterns.may_hold(patterns.split_pattern(path)[0], home)
    if not is_above and not path.startswith((f"{home}/.", f"{home}/Library")):
        return False
    for entry in _HOME_SECRETS.split():
        place = f"{home}/{entry}"
        if patterns.may_be_within(path, place):
            return path == place or not _HARMLESS_THERE.fullmatch(name)
        if whole and patterns.may_hold(path, place):
            return True
    return False
