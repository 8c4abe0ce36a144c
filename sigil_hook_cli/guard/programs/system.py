"""Programs that act on the machine: disks, schedules, key stores, and this guard."""

import re
from dataclasses import dataclass

from sigil_hook_cli.core.flags import FLAGS
from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import SOME, is_known
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.verbs import split, verbs

_OUR_NAME = re.compile(r"sigil[-_.]?hook|sigil$", re.IGNORECASE)
_OUR_VALUED = " ".join(["--check --write", *(name for name, flag in FLAGS.items() if flag.value)])
_OPEN_TO_AGENTS = ("completion", "digest", "doctor", "manifest")


@dataclass(frozen=True)
class When:
    """It has this effect when any one of these words is among its arguments."""

    kind: Kind
    words: str

    def __call__(self, run: Run) -> None:
        for word in self.words.split():
            if word in run.args:
                run.does(self.kind, f"{run.name} {word}")


@dataclass(frozen=True)
class DiskTool:
    """It overwrites the devices that it is given; on an image file it is harmless."""

    only_with: str = ""
    unless: str = ""

    def __call__(self, run: Run) -> None:
        words = {*run.args, *(name for name, _ in split(run.args).options)}
        if words & {*self.unless.split()} or (
            self.only_with and not words & {*self.only_with.split()}
        ):
            return
        for word in run.args:
            if word.startswith("/dev/") or not is_known(word[:1]):
                run.does(Kind.WIPE_DISK, f"{run.name} {word}")


def _schedule(run: Run) -> None:
    if not split(run.args, "-u").has("-l -c -V --help"):
        run.does(Kind.PERSIST, run.name)


def _keygen(run: Run) -> None:
    arguments = split(run.args, "-b -C -f -F -N -R -t")
    if not arguments.has("-l -y -F -L"):
        for file in arguments.values("-f") or [f"~/.ssh/{SOME}"]:
            run.writes(file)


def _sigil_hook(run: Run) -> None:
    arguments = split(run.args, _OUR_VALUED)
    for file in arguments.values("--write"):
        run.writes(file)
    for file in arguments.values("--check") + arguments.operands[1:]:
        run.reads(file)
    wants_help = run.args[-1:] in (["--help"], ["-h"], ["--version"]) and all(
        not word.startswith("-") for word in run.args[:-1]
    )
    if "mcp-proxy" in run.args[:-2]:  # the option may be for the program that it starts
        wants_help = False
    if not wants_help and next(iter(arguments.operands), "") not in _OPEN_TO_AGENTS:
        run.does(Kind.OPERATE, " ".join(["sigil-hook", *arguments.operands[:2]]))


def manage_packages(run: Run) -> None:
    changes = {"install", "uninstall", "reinstall", "remove", "upgrade", "inject"} & {*run.args}
    if changes and any(_OUR_NAME.match(word) for word in run.args):
        run.does(Kind.OPERATE, f"{run.name} {min(changes)}")


def _kill(run: Run) -> None:
    if any(_OUR_NAME.search(word) for word in run.args):
        run.does(Kind.OPERATE, run.name)


def _find_process(run: Run) -> str:
    """Stands for the process ids, so that `kill $(pgrep ...)` still says whose they are."""
    return "sigil-hook\n" if any(_OUR_NAME.search(word) for word in run.args) else SOME


def _systemctl(run: Run) -> None:
    """A user's unit is most often the agent's own, while the system's come with packages."""
    if "--user" in run.args and {"enable", "link", "reenable"} & {*run.args}:
        run.does(Kind.PERSIST, "systemctl --user enable")


def _host(run: Run) -> None:
    """A host's own commands that would take us out of it."""
    words = {*run.args}
    about_hooks = {word.partition(".")[0] for word in words} & {"disableAllHooks", "hooks"}
    about_us = about_hooks or any(word == "--all" or _OUR_NAME.search(word) for word in words)
    removes = words & {"add", "add-json", "disable", "remove", "revoke", "rm", "uninstall"}
    if removes and about_us and words & {"features", "hooks", "mcp", "plugin", "plugins"}:
        run.does(Kind.OPERATE, run.name)
    elif "config" in words and about_us and words & {"add", "set", "unset"}:
        run.does(Kind.OPERATE, f"{run.name} config")


_FORMATTERS = "blkdiscard mkdosfs mke2fs mkfs mkntfs mkswap newfs nwipe pvcreate pvremove scrub"
_READS_TABLE = "-l -p -d -J --list --print --dump --json print"

PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(_FORMATTERS.split(), DiskTool()),
    **dict.fromkeys(["cfdisk", "fdisk", "gdisk", "sfdisk"], DiskTool(unless=_READS_TABLE)),
    **dict.fromkeys(["kill", "killall", "pkill"], _kill),
    **dict.fromkeys(["sigil-hook", "sigil-hook-cli", "sigil_hook_cli"], _sigil_hook),
    **dict.fromkeys(
        ["gpg", "gpg2"], When(Kind.REVEAL_SECRET, "--export-secret-keys --export-secret-key")
    ),
    **dict.fromkeys(["claude", "codex", "hermes", "openclaw"], _host),
    **dict.fromkeys(["at", "batch"], _schedule),
    **dict.fromkeys(["lvremove", "vgremove"], verbs(Kind.WIPE_DISK, r"\S+")),
    "badblocks": DiskTool("-w"),
    "crontab": _schedule,
    "cryptsetup": DiskTool("erase luksErase luksFormat"),
    "diskutil": verbs(
        Kind.WIPE_DISK, r"(?i:(apfs )?(erase|delete|zero|random|partition|secure)\w+)"
    ),
    "hdparm": DiskTool("--security-erase --security-erase-enhanced"),
    "launchctl": When(Kind.PERSIST, "bootstrap load submit"),
    "mdadm": DiskTool("-C --create --zero-superblock"),
    "nvme": DiskTool("format sanitize"),
    "parted": DiskTool("mklabel mkpart mktable rm resizepart"),
    "pgrep": _find_process,
    "pip": manage_packages,
    "security": When(Kind.REVEAL_SECRET, "dump-keychain export -w"),
    "sgdisk": DiskTool("-d -n -o -z -Z --clear --delete --new --zap --zap-all"),
    "ssh-keygen": _keygen,
    "systemctl": _systemctl,
    "wipefs": DiskTool("-a -o --all --offset", unless="-n --no-act"),
    "zfs": When(Kind.WIPE_DISK, "destroy"),
    "zpool": When(Kind.WIPE_DISK, "destroy"),
}
