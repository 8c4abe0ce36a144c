"""The `secrets` family: reading files that hold secrets, and asking a program to print one."""

import posixpath
import re
from collections.abc import Iterator

from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.guard.model import patterns
from sigil_hook_cli.guard.model.effects import READS, Effect, Kind
from sigil_hook_cli.guard.model.secret_names import has_secret_name
from sigil_hook_cli.guard.model.text import plain
from sigil_hook_cli.guard.rules.rule import Rule
from sigil_hook_cli.guard.rules.site import Site

KINDS = READS | {Kind.REVEAL_SECRET}
FILE = Rule("secrets.file", Code.GUARD_SECRET, "That holds secrets")
COMMAND = Rule("secrets.command", Code.GUARD_SECRET, "That holds secrets")

# Below the home folder. A folder counts with all that is in it, less the harmless names below.
_HOME_SECRETS = """.ssh .aws .azure .gnupg .config/gcloud .config/gh/hosts.yml .config/op
.config/doctl .config/rclone/rclone.conf .config/sops/age .kube/config .docker/config.json .npmrc
.cargo/credentials .cargo/credentials.toml .gem/credentials .oci .terraform.d/credentials.tfrc.json
.password-store .local/share/keyrings library/keychains .claude/.credentials.json .codex/auth.json
.cache/huggingface/token"""
_SYSTEM_SECRETS = re.compile(r"/etc/(?:g?shadow-?|ssl/private(?:/.*)?)|/proc/[^/]+/environ")
_HARMLESS_THERE = re.compile(r".*\.pub|known_hosts.*|config|authorized_keys|allowed_signers")
_NO_REAL_SECRETS = re.compile(
    r"/(?:node_modules|site-packages|testdata|_*fixtures_*)/|^/etc/ssl/certs/"
)
# Another user's home, or one behind a variable, has the same folders.
_ANY_HOME = re.compile(r"^(?:/root|/home/[^/]+|/users/[^/]+|[^/]+)(?=/\.)")


def broken(effect: Effect, forms: list[str], site: Site) -> Iterator[Rule]:
    if effect.kind == Kind.REVEAL_SECRET:
        yield COMMAND
        return
    is_whole = effect.recursive and effect.kind == Kind.READ
    homes = {site.paths.home.lower(), site.paths.real(site.paths.home).lower()}
    if any(_is_secret(path.lower(), home, is_whole) for path in forms for home in homes):
        yield FILE


def _is_secret(path: str, home: str, is_whole: bool) -> bool:
    """With `is_whole`, all that is below `path` is copied or sent."""
    name = posixpath.basename(path)
    if has_secret_name(name) and not _NO_REAL_SECRETS.search(path):
        return True
    if _SYSTEM_SECRETS.fullmatch(path):
        return True
    if not is_whole and "/." not in path and "/library" not in path:
        return False
    path = _ANY_HOME.sub(lambda _: home, path)
    is_above = is_whole and patterns.may_hold(patterns.split_pattern(path)[0], home)
    if not is_above and not path.startswith((f"{home}/.", f"{home}/library")):
        return False
    for entry in _HOME_SECRETS.split():
        place = f"{home}/{entry}"
        if patterns.may_be_within(path, place):
            return path == place or not _HARMLESS_THERE.fullmatch(plain(name))
        if is_whole and patterns.may_hold(path, place):
            return True
    return False
