"""Starting what `install` or `plugin` registered, as hosts do."""

import json
import subprocess
import sys
import sysconfig

from tests.support.user import HOOK, reason_in


def claude_settings(user):
    return user.home / ".claude/settings.json"


def only_entry(path):
    [group] = json.loads(path.read_text())["hooks"]["PreToolUse"]
    [entry] = group["hooks"]
    return entry


def start_entry(user, entry, payload, *, is_old=False, env=None):
    """An old host ignores `args`, and gives the command to a shell."""
    if "args" in entry and not is_old:
        command = [entry["command"], *entry["args"]]
    else:
        command = ["/bin/sh", "-c", entry["command"]]
    return user.run(stdin=payload, hook=command, env=env)


def reason_from(user, entry, payload, **options):
    return reason_in(start_entry(user, entry, payload, **options).stdout)


def fake_host(user, name, version):
    program = user.home / "bin" / name
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\necho '{version}'\n")
    program.chmod(0o755)
    user.env["PATH"] = f"{program.parent}:{user.env['PATH']}"


def second_python(folder):
    """An environment that a test may delete, and the command that runs us in it."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [packages] = folder.glob("lib/*/site-packages")
    ours = sysconfig.get_path("purelib")
    (packages / "ours.pth").write_text(f"import site; site.addsitedir({ours!r})\n")
    return [str(folder / "bin/python"), HOOK]
