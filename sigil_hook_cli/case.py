"""What the gate learns about one call on the way to its decision."""

from dataclasses import dataclass, field

from sigil_hook_cli.calls.model import Call
from sigil_hook_cli.core.flags import Invocation
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.formats.strict_json import JsonObject
from sigil_hook_cli.guard.judge import Assessment
from sigil_hook_cli.settings.load import Settings
from sigil_hook_cli.warrant.model import Warrant

_MAX_LABEL = 512


@dataclass
class Case:
    invocation: Invocation
    settings: Settings
    clock: float
    dry_run: bool
    stage: str = "input"  # how far it got: input, authority, guard, ledger
    tool: str | None = None
    session: str | None = None
    paths: Resolver | None = None
    call: Call | None = None
    finding: Assessment | None = None  # the guard's
    binding: str = ""  # what an approval of this call is bound to; set only if it needs one
    warrant: Warrant | None = None
    policy_hash: str | None = None
    evidence: list[JsonObject] = field(default_factory=list)  # Sign's signed answers
    waived: Denial | None = None  # what a program chose to go on in spite of
    response_policy: tuple[str, str, str] | None = None  # Sign's, for the call's result
    follows: int | None = None  # the hook's entry for the call that the proxy is judging
    trace: list[str] = field(default_factory=list)  # for --verbose

    def labels(self) -> dict[str, str | None]:
        """Fit for the ledger's columns. A tool's whole name is in its entry's body."""
        texts = {"session": self.session, "tool": self.tool}
        return {
            name: text and text[:_MAX_LABEL].encode(errors="replace").decode()
            for name, text in texts.items()
        }
