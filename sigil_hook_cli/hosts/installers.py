"""The installers of all hosts that `install` can register, by the host's name."""

from sigil_hook_cli.hosts.folders import import_from, names_with
from sigil_hook_cli.registration.installer import Installer

INSTALLERS: dict[str, Installer] = {
    host: import_from(host, "installer").INSTALLER for host in names_with("installer")
}
