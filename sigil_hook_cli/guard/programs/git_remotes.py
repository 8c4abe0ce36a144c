"""git's commands that reach a remote, and where a push really goes."""

import posixpath
import re
from collections.abc import Iterator

from sigil_hook_cli.facts.branches import PushSettings, is_tag, push_settings
from sigil_hook_cli.guard.model.effects import Kind, Push
from sigil_hook_cli.guard.model.steps import Verb
from sigil_hook_cli.guard.model.text import STAR, UNKNOWN, is_exact, is_known, plain
from sigil_hook_cli.guard.programs.git_command import GitCommand, Subcommand, git_options

_FALSE = ("", "0", "false", "no", "off")


def note_address(git: GitCommand) -> None:
    for word in git.arguments.operands + git.arguments.values("--repo --remote"):
        if remote := re.match(r"\w+://.+|[\w.-]+@[\w.-]+(?=:)", plain(word)):
            git.run.does(Kind.FETCH, remote[0])


def _fetch(git: GitCommand) -> None:
    note_address(git)
    arguments = git.arguments
    for refspec in [] if arguments.has("--dry-run") else arguments.operands[1:]:
        local = plain(refspec).partition(":")[2].replace("*", STAR)
        is_forced = refspec.startswith("+") or arguments.has("-f -p")
        if local and is_forced and not local.startswith("refs/remotes/"):
            git.drops(local if local.startswith("refs/") else f"refs/heads/{local}")
    if arguments.has("-P") or (arguments.has("-f") and arguments.has("-t")):
        git.drops(f"refs/tags/{STAR}")


def _pull(git: GitCommand) -> None:
    _fetch(git)
    if git.arguments.has("--dry-run"):
        return
    remote, *refspecs = git.arguments.operands or [""]
    # Only what was fetched before can be looked at.
    branches = [f"{remote}/{each.lstrip('+').partition(':')[0]}" for each in refspecs]
    for revision in branches or ["@{upstream}"]:
        git.takes_files_of(revision)


def _clone(git: GitCommand) -> None:
    note_address(git)
    source, *named = git.arguments.operands or [""]
    name = re.split("[/:]", source.rstrip("/").removesuffix("/.git"))[-1].removesuffix(".git")
    if git.arguments.has("--bare --mirror"):
        git.run.process.make_folder(named[0] if named else f"{name}.git")
    else:
        git.run.process.make_folder(posixpath.join(named[0] if named else name, ".git"))


class _Pushing:
    """One push, with the settings that the repository has and those that the call adds."""

    def __init__(self, git: GitCommand) -> None:
        self.git = git
        self.root = git.own_root()
        self.remote, *self.refspecs = git.arguments.operands or [git.arguments.last("--repo") or ""]
        found = push_settings(git.run.process.trace.paths, self.root) if self.root else None
        self.is_readable = found is not None
        self._defaults, self._settings = found or PushSettings({}, {})

    def defaults(self) -> tuple[str, ...] | None:
        """Return the remote's default branch. If the remote is not named, that of each."""
        named = self._defaults.get(self.remote)
        names = [named] if named else self._defaults.values()
        return tuple(names) if self.is_readable else None

    def of_remote(self, name: str) -> list[str]:
        """Return the values of a remote's setting. If the remote is not named, those of each."""
        given = {key: [value] for key, value in self.git.settings.items()}
        values = []
        for key, each in [*self._settings.items(), *given.items()]:
            section, _, last = key.rpartition(".")
            is_ours = not is_exact(self.remote) or self.remote.lower() in ("", section[7:])
            if section.startswith("remote.") and last == name and is_ours:
                values += each
        return values

    def updates(self) -> Iterator[str]:
        """Yield a refspec in full, as `source:destination`, for all that is pushed."""
        arguments, mapped = self.git.arguments, self.of_remote("push")
        if arguments.has("--all --mirror") or not (self.refspecs or is_exact(self.remote)):
            yield f"{STAR}:{STAR}"
        if arguments.has("--tags"):
            yield f"{STAR}:refs/tags/{STAR}"
        words = iter(self.refspecs)
        for word in words:
            word = f"refs/tags/{next(words, '')}" if word == "tag" else word
            if arguments.has("-d"):
                yield f":{word}"
            elif ":" in word or word.lstrip("+") in ("HEAD", "@"):
                yield from self._in_full(word)
            else:
                yield from self._mapped(word, mapped)
        if self.refspecs or arguments.has("--all --mirror --tags"):
            return
        for refspec in mapped or [":"] * (self._setting("push.default") == "matching"):
            yield from self._in_full(refspec)
        for branch in [] if mapped else self.git.branches():
            yield from self._mapped(branch, [])

    def _in_full(self, refspec: str) -> Iterator[str]:
        force = "+" * refspec.startswith("+")
        source, colon, destination = refspec.removeprefix("+").partition(":")
        if colon and not source and not destination:  # every branch that both sides have
            yield f"{force}{STAR}:{STAR}"
        elif (destination or source) in ("HEAD", "@"):
            yield from (f"{force}HEAD:{branch}" for branch in self.git.branches())
        else:
            yield f"{force}{source}:{destination or source}"

    def _mapped(self, word: str, mapped: list[str]) -> Iterator[str]:
        """Yield where a branch goes when the command does not say."""
        force, name = "+" * word.startswith("+"), _short(word.removeprefix("+"))
        for refspec in mapped:
            source, _, destination = refspec.removeprefix("+").partition(":")
            start, star, end = _short(source).partition("*")
            if found := re.fullmatch(
                f"{re.escape(start)}({'.*' * len(star)}){re.escape(end)}", name
            ):
                force = force or "+" * refspec.startswith("+")
                yield f"{force}{name}:{(destination or source).replace('*', found[1])}"
                return
        mode = self._setting("push.default") or ""
        if mode not in ("upstream", "tracking") and is_known(mode):
            yield f"{force}{name}:{name}"
            return
        is_new = any(step.name == name for step in self.git.earlier(Verb.SWITCH))
        upstream = self._setting(f"branch.{name.lower()}.merge") or (UNKNOWN if is_new else name)
        # Settings are read from the disk only if one of them there is unusual.
        is_sure = is_known(mode) and self._settings and not self.git.earlier(Verb.TRACK)
        yield f"{force}{name}:{upstream if is_sure else UNKNOWN}"

    def _setting(self, key: str) -> str | None:
        return self.git.settings.get(key) or next(reversed(self._settings.get(key, [])), None)

    def branch_of(self, refspec: str) -> str:
        """Return the branch that a full refspec changes, or the full name of any other ref."""
        source, _, destination = refspec.removeprefix("+").partition(":")
        name, paths = _short(destination).replace("*", STAR), self.git.run.process.trace.paths
        is_bare_name = name == destination and source in ("", name) and is_exact(name)
        if is_bare_name and self.root and is_tag(paths, self.root, name):
            return f"refs/tags/{name}"
        return f"refs/{name}" if destination.startswith("tags/") else name


def _short(ref: str) -> str:
    return re.sub("^(?:refs/)?heads/", "", ref)


def _push(git: GitCommand) -> None:
    note_address(git)
    run, arguments = git.run, git.arguments
    if arguments.has("-n"):
        return
    pushing = _Pushing(git)
    updates = list(pushing.updates())
    is_forced = arguments.has("-f --mirror --prune") or any(x.startswith("+") for x in updates)
    is_forced |= any(value.lower() not in _FALSE for value in pushing.of_remote("mirror")[-1:])
    branches = {refspec: pushing.branch_of(refspec) for refspec in updates}
    push = Push(tuple(dict.fromkeys(branches.values())), pushing.defaults())
    run.process.note(Kind.PUSH, ", ".join(push.branches), push=push)
    rewrites_all = is_forced or arguments.has("-d --force-with-lease")
    rewritten = [name for refspec, name in branches.items() if rewrites_all or refspec[0] == ":"]
    if rewritten or is_forced:
        push = Push(tuple(dict.fromkeys(rewritten)), push.defaults, is_forced)
        run.process.note(Kind.REWRITE_REMOTE, run.name, push=push)
    if arguments.has("-u"):
        git.step(Verb.TRACK)


_TRANSPORT = """-j|--jobs= --depth= --filter= --server-option= --shallow-exclude= --shallow-since=
--upload-pack="""
_CLONE = git_options(f"""{_TRANSPORT} --bare --mirror -b|--branch= -c|--config= -o|--origin= -u=
--bundle-uri= --ref-format= --reference= --reference-if-able= --revision= --separate-git-dir=
--template=""")
_FETCH = git_options(f"""{_TRANSPORT} -f|--force -p|--prune -P|--prune-tags -t|--tags --dry-run
--deepen= --refmap= -o= -s|--strategy= -X|--strategy-option=""")
_PUSH = git_options("""-f|--force -d|--delete -n|--dry-run --force-with-lease=? --force-if-includes
--all|--branches --mirror --prune --progress --follow-tags --tags -o|--push-option= --repo=
--receive-pack|--exec= --recurse-submodules= -u|--set-upstream""")

SUBCOMMANDS = {
    **dict.fromkeys(["push", "send-pack"], Subcommand(_PUSH, _push)),
    "clone": Subcommand(_CLONE, _clone),
    "fetch": Subcommand(_FETCH, _fetch),
    "ls-remote": Subcommand(git_options(), note_address),
    "pull": Subcommand(_FETCH, _pull),
}
