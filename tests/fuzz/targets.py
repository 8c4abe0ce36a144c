"""Each of our parsers, given any bytes: it refuses in its own way, or its answer holds up."""

import contextlib
import json
import re

from sigil_hook_cli.calls import patch
from sigil_hook_cli.calls.manifest import load_manifest
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.formats import jws, strict_json
from sigil_hook_cli.warrant.lint.report import check_warrant
from sigil_hook_cli.warrant.model import WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant
from tests.support import guarded
from tests.support.user import ROOT


def json_text(data):
    try:
        value = strict_json.parse(data, max_bytes=1 << 20)
    except strict_json.JsonError:
        return
    json.dumps(value, ensure_ascii=False).encode()  # no lone surrogate got through
    plain = json.loads(data.decode("utf-8-sig"))
    assert value == plain or re.search(rb"\d{400}", data)


def warrant(data):
    findings = check_warrant(data, load_manifest("claude-code"), {})
    try:
        parse_warrant(data)
    except WarrantError:
        assert any(finding.level == "error" for finding in findings)


def shell(data):
    text = data.decode(errors="replace")
    guarded.code_for("Bash", {"command": text})
    # Whatever follows a harmful line, and however it fails to parse, the line still runs.
    assert guarded.code_for("Bash", {"command": f"git push -f\n{text}"})


def patch_text(data):
    text = data.decode(errors="replace")
    with contextlib.suppress(Denial):
        found = patch.changes(f"{text}\n*** Delete File: /etc/hosts\n{text}")
        assert {"operation": "delete", "path": "/etc/hosts"} in found


def token(data):
    text = data.decode(errors="replace")
    with contextlib.suppress(jws.JwsError):
        parsed = jws.parse(text, max_bytes=8192)
        parts = (parsed.header_bytes, parsed.payload_bytes, parsed.signature)
        assert ".".join(map(jws.encode_base64url, parts)) == text  # so no two spellings of one


def lines_of(name):
    return (ROOT / name).read_bytes().splitlines()


def commands_in(*names):
    lines = [line for name in names for line in lines_of(f"tests/guard/commands/{name}.txt")]
    return [line.partition(b" ")[2].replace("⏎".encode(), b"\n") for line in lines]


TARGETS = {
    "json": (json_text, lambda: lines_of("golden/claude-code-payloads.jsonl")),
    "warrant": (warrant, lambda: WARRANTS),
    "shell": (shell, lambda: commands_in("general", "shell")),
    "patch": (patch_text, lambda: [b"*** Update File: a\n@@\n-x\n***Move File: a -> b\n"]),
    "jws": (token, lambda: [b"eyJhbGciOiJFZERTQSJ9.eyJhIjpbMSwiXHUwMGU5Il19.AAAA"]),
}
WARRANTS = [
    (ROOT / "sigil_hook_cli/warrant/starter.md").read_bytes(),
    *re.findall(
        rb"(?s)```(?:markdown|md|text)?\n(version.*?)```", (ROOT / "docs/warrant.md").read_bytes()
    ),
    b"version: 2.3.0\n## evm\nallowed_chains: 1\nallowed_actions: wallet.transfer\n"
    b"max_transaction_eth: 1.5\ntoken.USDC.decimals: 6\n## custom\ndeny_if.url contains x\n"
    b'allow_only[action=http].url matches: ^a+$\nresponse.deny_string: "x"\n## soft_limits\n'
    b"cap.a.action: bash\ncap.a.max_count: 2\ncap.a.window: day\n## mcp\nallowed_tools: a.b\n"
    b"response.http_tools: a.b\nresponse.deterministic_ruleset: sof-response-rules-v1\n",
]
