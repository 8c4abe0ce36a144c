"""Programs that act on the machine's schedules, services and key stores."""

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import SOME
from sigil_hook_cli.guard.programs.arguments import Options
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.verbs import verbs

_CRONTAB = Options("-u=")
_AT = Options("-f= -q= -t= -u= -o=")
_KEYGEN = Options("""-a= -b= -C= -D= -E= -F= -f= -I= -M= -m= -N= -n= -O= -P= -R= -r= -s= -t= -V= -w=
    -Y= -Z= -z=""")
_GPG = Options(
    """--export --export-secret-keys --export-secret-subkeys --export-ssh-key --export-ownertrust
    --export-options= --export-filter= -h|--help -o|--output= --homedir=""",
    abbreviates=True,
)


def _crontab(run: Run) -> None:
    # -n and -T check a table without installing it.
    if not _CRONTAB.read(run.args).has("-l -c -n -T -h -V --help --version"):
        run.does(Kind.PERSIST, run.name)


def _at(run: Run) -> None:
    if not _AT.read(run.args).has("-l -c -h -V --help --version"):
        run.does(Kind.PERSIST, run.name)


def _keygen(run: Run) -> None:
    arguments = _KEYGEN.read(run.args)
    # It has no long options, and answers one with its usage.
    if any(name.startswith("--") or name == "-?" for name, _ in arguments.options):
        return
    if arguments.has("-l -y -F -L -B -e -i -D -Q -r -s -Y -A"):  # none of these writes the key
        return
    usual = "known_hosts" if arguments.has("-R -H") else SOME
    run.writes(run.process.expand_home(arguments.last("-f") or f"~/.ssh/{usual}"))


def _gpg(run: Run) -> None:
    arguments = _GPG.read(run.args)
    if arguments.has("--export-secret-keys --export-secret-subkeys") and not arguments.has("-h"):
        run.does(Kind.REVEAL_SECRET, f"{run.name} --export-secret-keys")


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["at", "batch"], _at),
    "crontab": _crontab,
    "gpg": _gpg,
    "ssh-keygen": _keygen,
    # A user's unit is most often the agent's own, while the system's come with packages.
    "systemctl": verbs(Kind.PERSIST, "enable|link|reenable|add-wants + --user|--global"),
}
