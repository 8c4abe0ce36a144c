"""Works out the flags and environment with which a host starts a registration."""

import os
import re
from pathlib import Path

from sigil_hook_cli.core.flags import FLAGS, Invocation, as_arguments, combine, read_flags
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.hosts.payload import payload_format_of
from sigil_hook_cli.registration.installer import Installer, Registered
from sigil_hook_cli.settings.file import KEYS, SettingType

_PATH_FLAGS = {"--config"} | {
    name for name, flag in FLAGS.items() if KEYS.get(flag.setting or "") is SettingType.PATH
}


def as_hook(
    host: Installer, registered: Registered, given: Invocation, folder: Path, own: dict[str, str]
) -> Invocation:
    """Return what a session in `folder` gives to a registration, with `own` flags on top."""
    env = {**given.env, **registered.env}
    if variable := payload_format_of(host.name).project_variable:
        env[variable] = str(folder)
    try:
        flags = read_flags(registered.flags)
    except Denial as denial:
        where = f"Mend its entry in {registered.source}, or give --config."
        raise Denial(denial.code, f"{denial.message} {where}") from None
    for name in _PATH_FLAGS & flags.keys():
        # An entry that was written by hand may leave its paths for the host to complete.
        path = re.sub(r"^\$\{?(\w+)\}?(?=/)", lambda x: env.get(x[1], x[0]), flags[name])
        flags[name] = os.path.join(folder, os.path.expanduser(path))
    return given._replace(arguments=as_arguments(combine(flags, own)), env=env)
