"""Programs that format, partition or wipe a disk."""

from dataclasses import dataclass

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import is_known
from sigil_hook_cli.guard.programs.arguments import Options
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.verbs import verbs


@dataclass(frozen=True)
class DiskTool:
    """A program that overwrites the devices that it is given. On an image file it is harmless."""

    only_with: str = ""  # options and subcommands, of which it needs one
    unless: str = ""  # those with which it only looks, or only rehearses
    takes_value: str = ""  # as `Options` declares them

    def __call__(self, run: Run) -> None:
        words = f"{self.only_with} {self.unless} --help --version".split()
        switches = " ".join(word for word in words if word.startswith("-"))
        arguments = Options(f"{switches} {self.takes_value}", abbreviates=True).read(run.args)

        def has(names: str) -> bool:
            return arguments.has(names) or any(name in arguments.operands for name in names.split())

        if has(f"{self.unless} --help --version") or (self.only_with and not has(self.only_with)):
            return
        for word in arguments.operands:
            is_device = run.path(word).startswith("/dev/") and not run.is_temporary(word)
            if is_device or not is_known(word[:1]):
                run.does(Kind.WIPE_DISK, f"{run.name} {word}")


_FORMATTERS = "blkdiscard mkfs mkswap newfs nwipe scrub"
_EXT = DiskTool(unless="-n", takes_value="-b= -d= -E= -i= -I= -L= -m= -N= -O= -t= -T= -U=")
_FAT = DiskTool(takes_value="-n= -F= -i= -s= -S=")
_LVM = verbs(Kind.WIPE_DISK, r"\S+", rehearses="-t -h --test --version")
_SGDISK_CHANGES = """-d -n -N -o -z -Z -l --clear --delete --new --largest-new --zap --zap-all
    --load-backup"""

PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(_FORMATTERS.split(), DiskTool()),
    **dict.fromkeys(["mke2fs", "mkfs.ext2", "mkfs.ext3", "mkfs.ext4"], _EXT),
    **dict.fromkeys(["mkdosfs", "mkfs.fat", "mkfs.msdos", "mkfs.vfat"], _FAT),
    **dict.fromkeys(["mkntfs", "mkfs.ntfs"], DiskTool(unless="-n --no-action", takes_value="-L=")),
    **dict.fromkeys(["mkfs.xfs", "newfs_hfs"], DiskTool(unless="-N", takes_value="-L= -v=")),
    **dict.fromkeys(["pvcreate", "pvremove"], DiskTool(unless="-t --test")),
    **dict.fromkeys(["lvremove", "vgremove"], _LVM),
    **dict.fromkeys(["cfdisk", "gdisk"], DiskTool(unless="-l -r --read-only")),
    # On macOS, -d prints the table.
    "fdisk": DiskTool(unless="-l -x -s -d --list --list-details --getsz", takes_value="-o= -t="),
    "sfdisk": DiskTool(
        unless="""-l -d -J -F -g -s -V -n --list --dump --json --list-free --show-geometry
            --show-size --verify --no-act""",
        takes_value="-o= -O= -X= -w= -W= -N=",
    ),
    "badblocks": DiskTool("-w", takes_value="-i= -o= -t="),
    "cryptsetup": DiskTool("erase luksErase luksFormat", "--test-args", "-d|--key-file= --type="),
    "hdparm": DiskTool("--security-erase --security-erase-enhanced"),
    "lvm": lambda run: run.execute(run.args),
    "mdadm": DiskTool("-C --create --zero-superblock"),
    "nvme": DiskTool("format sanitize"),
    "parted": DiskTool("mklabel mkpart mktable rm resizepart"),
    "sgdisk": DiskTool(_SGDISK_CHANGES, "-P --pretend", "-b|--backup= -c= -i= -t="),
    "wipefs": DiskTool("-a -o --all --offset", "-n --no-act", "-t|--types= -O|--output="),
    "zfs": verbs(Kind.WIPE_DISK, "destroy", rehearses="-n"),
    "zpool": verbs(Kind.WIPE_DISK, "destroy"),
}
