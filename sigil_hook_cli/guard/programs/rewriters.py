"""Formatters, renamers and other programs that rewrite the files that they are given.

Which files they change is only a guess. So those are saved, and no rule judges them.
"""

import posixpath
import re
from dataclasses import dataclass

from sigil_hook_cli.guard.model.effects import Reach
from sigil_hook_cli.guard.model.text import STAR, plain, wild
from sigil_hook_cli.guard.programs.arguments import Options
from sigil_hook_cli.guard.programs.on_disk import exists
from sigil_hook_cli.guard.programs.reach import follows_others, may_change, reaching
from sigil_hook_cli.guard.programs.run import Program, Run

_REHEARSALS = "--check --diff --dry-run --help --version"
_ANY_OPTIONS = Options()


@dataclass(frozen=True)
class Rewrites:
    """A program that may rewrite its operands, or with none, the working folder."""

    when: str = ""  # the options or subcommands without which it only reads
    unless: str = ""  # options with which it only reads, besides the usual ones
    needs_files: bool = False  # with none, it reads its input

    def __call__(self, run: Run) -> None:
        words = {word.partition("=")[0] for word in run.args}
        if self.when and words.isdisjoint(self.when.split()):
            return
        if not words.isdisjoint(f"{_REHEARSALS} {self.unless}".split()):
            return
        # A subcommand, or an option's value, seldom looks like a path.
        operands = [
            wild(re.sub(r"\{[^{}/]*\}", "*", x)) for x in _ANY_OPTIONS.read(run.args).operands
        ]
        paths = [x for x in operands if re.search("[./\ufdd0-\ufdef]", x) or exists(run, x)]
        for path in paths or ([] if self.needs_files else ["."]):
            may_change(run, path.removesuffix("..."))  # Go writes a tree as ./...


def _rename(run: Run) -> None:
    """Follow Perl's `rename` or util-linux's. A new name is most often beside the old one."""
    arguments = Options("-e|-E= -n|--nono|--no-act|--dry-run -h|--help -V|--version").read(run.args)
    if arguments.has("-n -h -V"):
        return
    files = arguments.operands[0 if arguments.has("-e") else 1 :] or run.stdin.split("\n")
    for file in filter(None, files):
        may_change(run, file)
    for folder in dict.fromkeys(map(posixpath.dirname, files)):
        may_change(run, posixpath.join(folder, STAR))


@dataclass(frozen=True)
class Outputs:
    """A program that makes one file, and replaces any of that name."""

    option: str = ""  # its spellings. With none, the file is the last argument

    def __call__(self, run: Run) -> None:
        named = Options(f"{self.option}=").read(run.args).values(self.option.partition("|")[0])
        for file in named if self.option else run.args[1:][-1:]:
            if "." in posixpath.basename(plain(file)).strip(".") or exists(run, file):
                may_change(run, file)


def _split(run: Run) -> None:
    options = Options("-a= -b= -C= -l= -n= -t= --bytes= --lines= --number= --additional-suffix=")
    operands = options.read(run.args).operands
    may_change(run, (operands[1] if len(operands) > 1 else "x") + STAR)


def _python_archiver(run: Run) -> None:
    """Follow `python -m zipfile` and `python -m tarfile`."""
    arguments = Options("-c|--create= -e|--extract= --filter=").read(run.args)
    for archive in arguments.values("-c"):
        may_change(run, archive)
    for archive in arguments.values("-e"):
        with reaching(run, Reach(archive=run.path(archive), may_differ=follows_others(run))):
            may_change(run, next(iter(arguments.operands), "."))


_ALWAYS = "black isort rustfmt dos2unix unix2dos mogrify optipng jpegoptim swiftformat"
_WITH_FIX = "eslint markdownlint oxlint stylelint"

PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(_ALWAYS.split(), Rewrites(unless="--check-only", needs_files=True)),
    **dict.fromkeys(_WITH_FIX.split(), Rewrites("--fix")),
    **dict.fromkeys(["autoflake", "autopep8", "clang-format", "yapf"], Rewrites("-i --in-place")),
    **dict.fromkeys(["gofmt", "gofumpt", "goimports", "prettier", "shfmt"], Rewrites("-w --write")),
    **dict.fromkeys(["convert", "ffmpeg", "magick"], Outputs()),
    **dict.fromkeys(["file-rename", "prename", "rename"], _rename),
    **dict.fromkeys(["tarfile", "zipfile"], _python_archiver),
    "biome": Rewrites("--write --fix --apply"),
    "codespell": Rewrites("-w --write-changes"),
    "fallocate": Rewrites("-c -p -z --collapse-range --punch-hole --zero-range", needs_files=True),
    "pandoc": Outputs("-o|--output"),
    "rubocop": Rewrites("-a -A -x --autocorrect --autocorrect-all"),
    "ruff": Rewrites("format --fix --fix-only"),
    "sd": Rewrites(unless="-p --preview", needs_files=True),
    "split": _split,
}
