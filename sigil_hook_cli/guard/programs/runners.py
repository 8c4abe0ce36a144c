"""Package and version managers, which run a command after a word such as `run` or `exec`."""

from collections.abc import Mapping
from dataclasses import dataclass

from sigil_hook_cli.guard.programs import packages
from sigil_hook_cli.guard.programs.arguments import Arguments, Options
from sigil_hook_cli.guard.programs.run import Program, Run
from sigil_hook_cli.guard.programs.wrapping import Wrapper, one_of, readings

# These commands of pnpm, Yarn and Bun are also names of programs.
_OWN_COMMANDS = "env install link list ls patch rm unlink uninstall remove upgrade"


def _in_order(declaration: str = "") -> Options:
    return Options(f"{declaration} --help --version", in_order=True)


@dataclass(frozen=True)
class Runner:
    """A program whose subcommands are rows of their own."""

    options: Options
    commands: Mapping[str, Program]
    folder: str = ""  # the options that name the working folder
    otherwise: Program = packages.change_named  # gets the subcommand as its first argument

    def __call__(self, run: Run) -> str | None:
        return one_of(self._dispatch(run, each) for each in readings(self.options, run.args))

    def _dispatch(self, run: Run, arguments: Arguments) -> str | None:
        if not arguments.operands or arguments.has("--help --version"):
            return None
        verb, *rest = arguments.operands
        run = run.within(arguments.last(self.folder))
        if verb in self.commands:
            return self.commands[verb](run.with_args(rest))
        return self.otherwise(run.with_args(arguments.operands))


def _runs(verbs: str, declaration: str = "", *, folder: str = "", skips: int = 0) -> Runner:
    """Return a manager whose options may stand before its verb, or after it."""
    options = _in_order(declaration)
    wrapper = Wrapper(options, skips=skips, folder=folder, assigns=True)
    return Runner(options, dict.fromkeys(verbs.split(), wrapper), folder)


def _after_dashes(run: Run) -> str | None:
    """Run what follows `--`, or the text of `--command`, whatever options come before."""
    arguments = _WITH_COMMAND.read(run.args)
    run = run.within(arguments.last("--cd"))
    if code := arguments.last("--command"):
        return run.script(code)
    return run.execute(arguments.after_dashes) if arguments.after_dashes else None


def _dashed(verbs: str) -> Runner:
    return Runner(_in_order("-C|--cd="), dict.fromkeys(verbs.split(), _after_dashes), "-C")


def _as_shell_text(options: Options) -> Program:
    """Return a row that runs a command, which may also be one word of shell text."""

    def start(run: Run, argv: list[str]) -> str | None:
        if argv and " " in argv[0]:
            return run.script(" ".join(argv))
        return run.execute(argv) if argv else None

    return lambda run: one_of(
        None if each.has("--dry-run --help") else start(run, each.operands)
        for each in readings(options, run.args)
    )


def _npm_exec(run: Run) -> str | None:
    """Follow `npm exec`, which takes `--` for itself wherever that stands."""
    args = list(run.args)
    if "--" in args and _NPM.read(args).after_dashes is None:
        args.remove("--")
    return _NPX(run.with_args(args))


def run_installed(run: Run) -> str | None:
    """Follow `yarn prisma` and its like: a script of that name, or else the program."""
    if not run.args or run.args[0] in _OWN_COMMANDS.split() or run.args[0] == "--":
        packages.change_named(run)
        return None
    return one_of([run.execute(run.args), None])


def _yarn_workspace(run: Run) -> str | None:
    return run.execute(["yarn", *run.args[1:]])


def _uv_run(run: Run) -> str | None:
    outputs = []
    for arguments in readings(_UV, run.args):
        argv = arguments.operands
        if not argv or arguments.has("--help"):
            continue
        if arguments.has("-m"):
            argv = ["python", "-m", *argv]
        elif argv[0] == "-" or argv[0].endswith(".py") or "://" in argv[0] or arguments.has("-s"):
            argv = ["python", *argv]
        outputs.append(run.within(arguments.last("--directory")).execute(argv))
    return one_of(outputs)


def _nix(run: Run) -> str | None:
    for at, word in enumerate(run.args):
        if word in ("-c", "--command") and {"develop", "shell"} & {*run.args[:at]}:
            return run.execute(run.args[at + 1 :])
    return None


def _nix_shell(run: Run) -> str | None:
    code = Options("--run|--command=").read(run.args).last("--run")
    return run.script(code) if code else None


def _dotenv(run: Run) -> str | None:
    """Follow either `dotenv`: Node's takes a command, and Python's takes it after `run`."""
    if "--" in run.args:
        return run.execute(run.args[run.args.index("--") + 1 :])
    wrapper = Wrapper(_DOTENV, sets="-v")
    return Runner(_DOTENV, {"run": wrapper}, otherwise=lambda _: wrapper(run))(run)


_WITH_COMMAND = Options("--command|-c= --cd|-C=")
_DOTENV = _in_order("-e= -f|--file= -v= -o|--override --no-override")
_NPM = _in_order("""-c|--call= --package|-p= -w|--workspace= --prefix|-C= --registry= --cache=
    --loglevel= --userconfig= --allow-scripts= -y|--yes --no --no-install -q|--quiet -s|--silent
    --workspaces|-ws -g|--global --offline --prefer-offline --bun""")
_NPX = Wrapper(_NPM, code="-c")
_PNPM = _in_order("""-C|--dir= -F|--filter= --package= --reporter= --workspace-concurrency=
    -w|--workspace-root -r|--recursive -c|--shell-mode -s|--silent --parallel --stream -g""")
_YARN = _in_order("--cwd= -p|--package= -s|--silent -q|--quiet")
_UV = _in_order(f"""{packages.UV_OPTIONS} -m|--module -s|--script --extra= --no-extra= --group=
    --no-group= --only-group= --env-file= --package= --all-extras --no-dev --only-dev --all-groups
    --no-default-groups --no-editable --exact --isolated --active --no-sync --locked --frozen
    --all-packages --no-project --no-env-file""")
_UVX = Wrapper(_UV, folder="--directory")
_UV_TOOL = Runner(_UV, {"run": _UVX, "uvx": _UVX}, "--directory", packages.change_tools)
_CONDA = """-n|--name= -p|--prefix= -r|--root-prefix= --cwd= -a|--attach= -e|--env= --label=
    --no-capture-output --live-stream --clean-env -v"""
_PIXI = _in_order("""-e|--environment= -m|--manifest-path= -w|--workspace= -s|--spec= --color=
    -n|--dry-run -x --frozen --locked --as-is --clean-env -q -v""")
_PIPX = _in_order("--spec= --python= --pip-args= -i|--index-url= --no-cache --global -q -v")

PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["bunx", "npx", "pnpx"], _NPX),
    **dict.fromkeys(["conda", "mamba", "micromamba"], _runs("run", _CONDA, folder="--cwd")),
    **dict.fromkeys(["hatch", "pdm", "pipenv", "rye"], _runs("run", "-e|--env= -p|--project=")),
    **dict.fromkeys(["asdf", "bundle", "composer", "nodenv", "pyenv", "rbenv"], _runs("exec")),
    **dict.fromkeys(["doppler", "dotenvx", "infisical", "op"], _dashed("run")),
    "aws-vault": _dashed("exec"),
    "corepack": Wrapper(_in_order()),
    "devbox": _runs("run", "-c|--config= -e|--env= -q"),
    "direnv": _runs("exec", skips=1),
    "dotenv": _dotenv,
    "fnm": _runs("exec", "--using="),
    "mise": _dashed("exec x"),
    "nix": _nix,
    "nix-shell": _nix_shell,
    "npm": Runner(_NPM, dict.fromkeys(["exec", "x"], _npm_exec)),
    "nvm": _runs("exec", "--silent", skips=1),
    "pipx": Runner(
        _PIPX,
        {"run": Wrapper(_PIPX), "exec": Wrapper(_PIPX, skips=1)},
        otherwise=packages.change_tools,
    ),
    "pixi": Runner(_PIXI, dict.fromkeys(["exec", "r", "run", "x"], _as_shell_text(_PIXI))),
    "pnpm": Runner(
        _PNPM, dict.fromkeys(["dlx", "exec"], _as_shell_text(_PNPM)), "-C", run_installed
    ),
    "poetry": _runs("run", "-C|--directory= -P|--project= -q -v -n", folder="-C"),
    "rustup": _runs("run", "--install", skips=1),
    "uv": Runner(
        _UV,
        {"run": _uv_run, "tool": _UV_TOOL, "pip": packages.pip, "venv": packages.make_environment},
        "--directory",
    ),
    "uvx": _UVX,
    "volta": _runs("run", "--node= --npm= --yarn= --pnpm= --env="),
    "yarn": Runner(
        _YARN,
        {
            **dict.fromkeys(["dlx", "exec"], _as_shell_text(_YARN)),
            "run": run_installed,
            "workspace": _yarn_workspace,
        },
        "--cwd",
        run_installed,
    ),
}
