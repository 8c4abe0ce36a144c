"""The gate's stages that need no ledger. Each takes values and returns one.

The gate runs them on a new call, and replay runs `judge` again on a recorded one.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from sigil_hook_cli.calls.model import Call, ToolUse
from sigil_hook_cli.core.codes import Code
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial, as_denial
from sigil_hook_cli.facts.paths import MAX_PATH, Resolver, normalize
from sigil_hook_cli.guard import judge as guard
from sigil_hook_cli.guard.judge import Assessment
from sigil_hook_cli.guard.model.effects import Effect, Kind
from sigil_hook_cli.guard.policy import GuardPolicy
from sigil_hook_cli.hosts.payload import read_payload
from sigil_hook_cli.ruling import Ruling
from sigil_hook_cli.settings.load import Settings
from sigil_hook_cli.warrant.model import Warrant

# Harmless if it runs, and denied under any policy: it shows whether a host heeds its hooks.
CANARY = "echo sigil-hook-canary"

TOO_LARGE = "too large to back up"  # the name of the fact
_NO_BACKUP = (
    "It would destroy more than can be backed up (512 MiB, 20,000 files or 4 s), "
    "so approving it waives the backup."
)

# Asks an authority about a call. It is given work to do while it waits for an answer, which
# an authority that applies a Warrant must leave undone: the guard needs that Warrant.
AskAuthority = Callable[[Callable[[], object]], Ruling]


class Stage(StrEnum):
    """How far a call got."""

    INPUT = "input"
    AUTHORITY = "authority"
    GUARD = "guard"
    LEDGER = "ledger"


class Occasion(NamedTuple):
    """All that is fixed before a payload is read."""

    invocation: Invocation
    settings: Settings
    clock: float
    dry_run: bool


class Submission(NamedTuple):
    """What was put to the gate. Of a payload that was refused, only the start may be known."""

    tool: str | None = None
    session: str | None = None
    call: Call | None = None
    paths: Resolver | None = None
    follows: int | None = None  # for the proxy: the number of the hook's entry for the same call
    use: ToolUse | None = None  # as it was sent, secrets and all: only digests of it are stored


class Losses(NamedTuple):
    """What a call may remove or replace on this machine."""

    effects: list[Effect]
    paths: Resolver  # one that reads the disk


class Judgement(NamedTuple):
    """The authority's ruling with the guard's denial added, before the ledger has its say."""

    ruling: Ruling
    stage: Stage
    assessment: Assessment | None = None  # None if the guard is off, or the call stopped short
    losses: Losses | None = None  # what must be saved before it is allowed


def read_use(payload: bytes, occasion: Occasion) -> ToolUse:
    use = read_payload(payload, occasion.settings.manifest.name)
    return use._replace(session=use.session or occasion.invocation.env.get("SIGIL_TASK_ID") or None)


def resolver_for(use: ToolUse, project: str | None, occasion: Occasion) -> Resolver:
    cwd = use.context.get("cwd", "")
    if "\0" in cwd or len(cwd) > MAX_PATH:
        raise Denial(Code.INPUT_MALFORMED, "The payload's cwd is not a possible path.")
    cwd = normalize(cwd if cwd.startswith("/") else f"{occasion.invocation.cwd}/{cwd}")
    return Resolver(
        cwd, occasion.settings.home, project, tmpdir=occasion.invocation.env.get("TMPDIR")
    )


def refuse_canary(call: Call) -> None:
    if any(part.intent.get("command") == CANARY for part in call.parts):
        raise Denial(Code.CANARY, "sigil-hook saw this call and stopped it.")


def judge(call: Call, paths: Resolver, policy: GuardPolicy | None, ask: AskAuthority) -> Judgement:
    """Put a call to its authority and then to the guard. Any error comes back as a denial.

    The guard runs at most once. Under Sign, where it needs no Warrant, it overlaps the request.
    """
    assessments: list[Assessment | None] = []

    def assess_once(warrant: Warrant | None = None) -> Assessment | None:
        if not assessments:
            assessments.append(assess(call, paths, policy, warrant))
        return assessments[0]

    try:
        ruling = ask(assess_once)
    except Exception as error:
        ruling = Ruling(as_denial(error))
    if isinstance(ruling.answer, Denial):
        return Judgement(ruling, Stage.AUTHORITY)
    try:
        assessment = assess_once(ruling.evidence.warrant)
        denial = assessment.denial if assessment else None
    except Exception as error:
        return Judgement(ruling.denied(as_denial(error)), Stage.GUARD)
    return Judgement(ruling.held_by(denial), Stage.LEDGER, assessment)


def assess(
    call: Call, paths: Resolver, policy: GuardPolicy | None, warrant: Warrant | None
) -> Assessment | None:
    """Run the guard, unless it is off."""
    return None if policy is None else guard.judge(call, paths, policy, warrant)


def losses_of(call: Call, paths: Resolver, assessment: Assessment | None) -> Losses | None:
    """Return what a call may destroy, if anything. It is read for that even if the guard is off."""
    reading = assessment or guard.read(call, paths)
    effects = [effect for effect in reading.effects if effect.destroys()]
    if reading.problems and paths.roots and not any(part.remote for part in call.parts):
        effects.append(Effect(Kind.RISK, paths.roots[0]))  # it could do anything
    return Losses(effects, paths) if effects else None


def without_backup(ruling: Ruling) -> Ruling:
    """Return the ruling on a call that destroys too much to save: held, and saying so."""
    hold = ruling.hold or Denial(Code.GUARD_NO_BACKUP, "This call cannot be undone.")
    rule = "\n".join(filter(None, [hold.rule, "backups.too-large"]))
    return ruling._replace(hold=Denial(hold.code, f"{hold.message} {_NO_BACKUP}", rule=rule))
