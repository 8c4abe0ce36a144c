"""`xargs` and `parallel`, which run a command on the items of a list."""

import itertools
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Sequence

from sigil_hook_cli.guard.model.text import SOME, STAR, UNKNOWN, Rough, is_known, plain
from sigil_hook_cli.guard.programs.arguments import Arguments
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.wrapping import in_turn, leading, one_of, readings, with_input

# -J, -R and -S are BSD's.
_XARGS = leading("""-a|--arg-file= -d|--delimiter= -E= -e|--eof=? -I= -i|--replace=? -L=
    -l|--max-lines=? -n|--max-args= -P|--max-procs= -s|--max-chars= --process-slot-var= -J= -R= -S=
    -0|--null -o|--open-tty -p|--interactive -r|--no-run-if-empty -t|--verbose -x|--exit
    --show-limits""")
_PARALLEL = leading("""-a|--arg-file= -d|--delimiter= -E= -I= -i|--replace=? -L= -l=? -n|--max-args=
    -N|--max-replace-args= -j|--jobs|-P|--max-procs= -s|--max-chars= -C|--colsep|--col-sep=
    -S|--sshlogin= --sshloginfile|--slf= --wd|--workdir|--work-dir= --joblog= --results|--res=
    --delay= --load= --tagstring|--tag-string= --tmpdir= --env= -J|--profile= --memfree= --retries=
    --timeout= --halt|--halt-on-error= --nice= --header= --block|--block-size= --recstart= --recend=
    --return= --basefile= --id= -0|--null -q|--quote -k|--keep-order --dry-run|--dryrun -X -m -v -t
    --pipe|--spreadstdin --pipepart --link|--xapply --eta --bar --progress --tag -u|--ungroup
    --lb|--line-buffer --will-cite|--no-notice -r|--no-run-if-empty --gnu""")
_QUOTED = r"""'([^'\n]*)'|"([^"\n]*)"|\\(.)"""
_ITEM = r"""(?:'[^'\n]*'|"[^"\n]*"|\\.|\S)+"""
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\0": "\n", "\\\\": "\\"}
_SOURCES = (":::", ":::+", "::::", "::::+")
_MANY_JOBS = 64
# Parallel's replacement strings, by what follows the number of the list: `{1/.}`.
_PARTS: dict[str, Callable[[str], str]] = {
    "": str,
    ".": lambda item: posixpath.splitext(item)[0],
    "/": posixpath.basename,
    "//": lambda item: posixpath.dirname(item) or ".",
    "/.": lambda item: posixpath.splitext(posixpath.basename(item))[0],
    "#": lambda _: SOME,
    "%": lambda _: SOME,
}
_REPLACEMENT = r"\{([1-9]?)(|\.|/|//|/\.|#|%)\}"


def _xargs(run: Run) -> str | None:
    return one_of(_run_batches(run, each) for each in readings(_XARGS, run.args))


def _run_batches(run: Run, arguments: Arguments) -> str | None:
    if arguments.has("--help --version"):
        return None
    argv, text = arguments.operands or ["echo"], _input(run, arguments)
    placeholder = arguments.last("-I -i")
    lines = _lines(text, arguments, are_whole=placeholder is not None)
    if arguments.operands:
        lines = [[_any_number(item) for item in line] for line in lines]
    batches = _batches(lines, arguments) if placeholder is None else lines
    if not batches and placeholder is None and not arguments.has("-r"):
        batches = [[]]
    outputs = []
    for batch in _fewer(batches):
        if placeholder is not None:
            command = _filled(run, argv, placeholder or "{}", batch[0])
        elif (mark := arguments.last("-J")) and mark in argv:
            command = [*argv[: argv.index(mark)], *batch, *argv[argv.index(mark) + 1 :]]
        else:
            command = [*argv, *batch]
        outputs.append(run.execute(command, stdin=run.stdin if arguments.has("-a") else ""))
    is_exact = len(outputs) == len(batches) and not isinstance(text, Rough)
    return in_turn(outputs) if is_exact else Rough("".join(outputs))


def _input(run: Run, arguments: Arguments) -> str:
    """Return the list. With nothing piped in, it may yet be typed."""
    file = arguments.last("-a")
    text = run.stdin if file in (None, "-") else run.reads(file or "")
    return text if text or isinstance(text, Rough) or arguments.has("-r") else UNKNOWN


def _lines(text: str, arguments: Arguments, *, are_whole: bool) -> list[list[str]]:
    """Return the items of each line. Without `-0` or `-d`, quotes and backslashes count."""
    if arguments.has("-0 -d"):
        return [[item] for item in _delimited(text, arguments)]
    lines: list[list[str]] = []
    for line in filter(None, map(str.strip, text.split("\n"))):
        words = [line] if are_whole else re.findall(_ITEM, line)
        lines.append([re.sub(_QUOTED, r"\1\2\3", word) for word in words])
    return lines


def _delimited(text: str, arguments: Arguments) -> list[str]:
    # Programs print a NUL as a line break, so a line break always ends an item.
    delimiter = plain(arguments.last("-d") or "\0")
    text = text.replace(_ESCAPES.get(delimiter, delimiter), "\n")
    return [item for item in text.split("\n") if item]


def _any_number(item: str) -> str:
    """Mark an unknown item as a pattern: however many items it stands for, it is not just one."""
    return item if is_known(item) else item + STAR


def _batches(lines: list[list[str]], arguments: Arguments) -> list[list[str]]:
    by_line = arguments.last("-L -l")
    units = lines if by_line is not None else [[item] for line in lines for item in line]
    count = arguments.last("-n") if by_line is None else by_line or "1"
    size = int(count) if count and re.fullmatch("[1-9][0-9]{0,8}", count) else len(units) or 1
    starts = range(0, len(units), size)
    return [[item for unit in units[at : at + size] for item in unit] for at in starts]


def _fewer(jobs: list[list[str]]) -> list[list[str]]:
    """Return a long list of jobs with those that differ only in a number taken together."""
    if len(jobs) <= _MANY_JOBS:
        return jobs
    shapes = (tuple(SOME if item.isdigit() else item for item in job) for job in jobs)
    return [list(shape) for shape in dict.fromkeys(shapes)]


def _filled(run: Run, argv: Sequence[str], placeholder: str, item: str) -> list[str]:
    placeholder = plain(placeholder)
    run.spend(sum(word.count(placeholder) for word in argv) * len(item) // 256)
    return [word.replace(placeholder, item) for word in argv]


def _parallel(run: Run) -> str | None:
    outputs: list[str | None] = [None]  # its jobs print in any order
    for arguments in readings(_PARALLEL, run.args):
        if arguments.has("--dry-run --help --version"):
            continue
        words = arguments.operands
        argv = list(itertools.takewhile(lambda word: word not in _SOURCES, words))
        there = run.within(arguments.last("--wd"))
        if arguments.has("--pipe --pipepart"):
            outputs.append(there.script(" ".join(argv)))
            continue
        if placeholder := arguments.last("-I -i"):
            argv = [word.replace(placeholder, "{}") for word in argv]
        lists = list(_lists(run, arguments, words[len(argv) :]))
        for job in _fewer(list(_jobs(run, lists))):
            outputs += _run_job(with_input(there, ""), argv, job, arguments.has("-q"))
    return one_of(outputs)


def _lists(run: Run, arguments: Arguments, words: Sequence[str]) -> Iterator[list[str]]:
    """Yield each list of items: after `:::`, in the files after `::::`, or else on the input."""
    if not words or arguments.has("-a"):
        yield _delimited(_input(run, arguments), arguments)
    starts = [at for at, word in enumerate(words) if word in _SOURCES]
    for start, end in itertools.pairwise([*starts, len(words)]):
        items = list(words[start + 1 : end])
        if not words[start].startswith("::::"):
            yield items
            continue
        for file in items:
            yield _delimited(run.stdin if file == "-" else run.reads(file), arguments)


def _jobs(run: Run, lists: list[list[str]]) -> Iterator[list[str]]:
    for job in itertools.product(*lists):
        run.spend(1)
        yield [_any_number(item) for item in job]


def _run_job(run: Run, argv: Sequence[str], job: list[str], is_quoted: bool) -> Iterator[str]:
    if not argv:
        yield run.script(" ".join(job))
        return

    def items(found: re.Match[str]) -> list[str]:
        chosen = job[int(found[1]) - 1 : int(found[1])] if found[1] else job
        run.spend(sum(map(len, chosen)) // 256)
        return [_PARTS[found[2]](item) if is_known(item) else item for item in chosen]

    appended = [] if any(re.search(_REPLACEMENT, word) for word in argv) else job
    if not is_quoted:
        code = re.sub(_REPLACEMENT, lambda found: shlex.join(items(found)), " ".join(argv))
        yield run.script(f"{code} {shlex.join(appended)}")
    # Joining loses the quotes of `sh -c 'a b'`, so what the writer meant is judged as well.
    if is_quoted or (" " not in argv[0] and any(" " in word for word in [*argv, *job])):
        words = [re.sub(_REPLACEMENT, lambda found: " ".join(items(found)), word) for word in argv]
        yield run.execute([*words, *appended])


PROGRAMS: dict[str, Program] = {"parallel": _parallel, "xargs": _xargs}
