"""The `claude-code` manifest against the tools that the installed Claude Code ships."""

import json
import random
import re
import sys

import pytest

from sigil_hook_cli.calls.globs import pieces
from sigil_hook_cli.calls.manifest import load_manifest
from tests.real_hosts.claude import CLAUDE, Claude
from tests.real_hosts.hosts import run_host, serving
from tests.real_hosts.messages_api import MockApi

MANIFEST = load_manifest("claude-code")
TYPES = CLAUDE.parents[1] / "@anthropic-ai/claude-code/sdk-tools.d.ts"
TOOL_OF_TYPE = {"FileEdit": "Edit", "FileRead": "Read", "FileWrite": "Write"}
SWITCHES = """BRIEF ENABLE_CHAPTERS ENABLE_REFRESH_MCP_TOOLS ENABLE_TASKS ENABLE_TODO_TOOLS
EXPERIMENTAL_AGENT_TEAMS REPORT_FINDINGS USE_POWERSHELL_TOOL WORKFLOWS"""
PLACE = re.compile(r"(?i)path|file|dir(?!ect\b)|folder|root|cwd|attach|ur[il]|command|glob")
# Fields that look like a place, and name nothing that the tool opens here.
NOT_PLACES = {
    "Projects": {"path"},  # a document in the service
    "ReadMcpResource": {"uri"},
    "ReadMcpResourceDir": {"uri"},
    "ReportFindings": {"file"},  # only shown
    "SendUserMessage": {"file_uuid", "file_name"},  # of a file that was uploaded before
}
# Permission rules may name these, but the program has no such tool. So they stay denied.
ONLY_NAMES = """AppifactRepl AutofixPr Cd ClaudeDesign Eval Frame FrameRead REPL
ReadCloudSession SuggestBackgroundPR TeamCreate TeamDelete"""


@pytest.fixture
def claude(user):
    user.env |= {f"CLAUDE_CODE_{name}": "1" for name in SWITCHES.split()}
    user.env["ENABLE_TOOL_SEARCH"] = "false"
    return Claude(user)


def keys_judged(tool):
    """The keys of the input, at any depth, that the tool's classes give a role."""
    places = []
    for found in map(MANIFEST.classes.get, MANIFEST.tools[tool]):
        places += [found.base, *found.gather]
        places += [field.name for field in found.fields if field.role and not found.gather]
    return set(re.findall(r"\w+", " ".join(places)))


def check(keys_by_tool):
    assert keys_by_tool.keys() - MANIFEST.tools.keys() == set()
    missed = {
        f"{tool}.{key}"
        for tool, keys in keys_by_tool.items()
        for key in keys - keys_judged(tool) - NOT_PLACES.get(tool, set())
        if PLACE.search(key)
    }
    assert missed == set()


def keys_in(schema):
    if isinstance(schema, dict):
        return {*schema.get("properties", ()), *keys_in(list(schema.values()))}
    return {key for item in schema for key in keys_in(item)} if isinstance(schema, list) else set()


def test_the_published_types():
    text = re.sub(r"(?s)/\*\*.*?\*/", "", TYPES.read_text())
    types = dict(re.findall(r"(?ms)^export interface (\w+)Input (.*?)(?=^export|\Z)", text))
    del types["Mcp"]
    keys = {TOOL_OF_TYPE.get(x, x): {*re.findall(r"(\w+)\??:", body)} for x, body in types.items()}
    assert "file_paths" in keys["Artifact"]
    check(keys)


def test_the_schemas_that_the_model_is_offered(claude):
    claude.drive([{"name": x, "input": {"pattern": "x"}} for x in ("Grep", "Glob")], "--brief")
    tools = [tool for request in claude.requests for tool in request.get("tools", [])]
    keys = {tool["name"]: keys_in(tool.get("input_schema")) for tool in tools}
    assert "attachments" in keys["SendUserMessage"]
    check(keys)


def possible_names():
    """Each run of up to five capitalised words in the program, whose strings have no ends."""
    program = CLAUDE.read_bytes()
    middle = program.index(b"SendUserFile")
    text = program[max(0, middle - 5_000_000) : middle + 15_000_000].decode("latin-1")
    words = {word.title() for word in re.findall(r" ([a-z]{2,})(?= )", text)} | {"Mcp"}
    names = set(words)
    for run in set(re.findall(r"(?:[A-Z][a-z]+){2,}", text)):
        found = re.findall(r"[A-Z][a-z]+", run)
        for at, last in enumerate(found):
            ends = {last[:size] for size in range(2, len(last) + 1)} & words
            starts = ["".join(found[start:at]) for start in range(max(0, at - 4), at)]
            names.update(start + end for start in starts for end in ends)
    return sorted(names)


def test_the_names_that_permission_rules_know(claude, user):
    """This finds the tools that need an account: a rule for any other name draws a warning."""
    names, known = possible_names(), set()
    with serving(MockApi([])) as api:
        origin = f"http://127.0.0.1:{api.server_port}"
        env = {"ANTHROPIC_API_KEY": "dummy-key", "ANTHROPIC_BASE_URL": origin}
        for start in range(0, len(names), 8000):
            batch = names[start : start + 8000]
            claude.project_settings({"permissions": {"deny": batch}})
            output = run_host(user, [CLAUDE, "-p", "Hello"], env)
            known |= {*batch} - {*re.findall(r'rule "(\w+)" matches no known tool', output)}
    assert {"ArtifactData", "DesignSync", "FetchInboxMessage"} <= known
    assert known - MANIFEST.tools.keys() - {*ONLY_NAMES.split()} == set()


def test_a_glob_is_cut_as_claude_code_cuts_it(claude, user):
    log, ripgrep = user.home / "arguments", user.home / "bin/rg"
    ripgrep.parent.mkdir()
    ripgrep.write_text(
        f"#!{sys.executable} -IS\nimport json, sys\n"
        f"print(json.dumps(sys.argv), file=open({str(log)!r}, 'a'))\n"
        "print('ripgrep 14.0.0') if '--version' in sys.argv else sys.exit(1)\n"
    )
    ripgrep.chmod(0o755)
    user.env |= {"PATH": f"{ripgrep.parent}:{user.env['PATH']}", "USE_BUILTIN_RIPGREP": "0"}
    chance = random.Random(0)
    letters = [*"aab,,,{{}}[]\\!^/ ", "./"]
    texts = ["".join(chance.choices(letters, k=chance.randint(1, 12))) for _ in range(300)]
    searches = {f"P{at}": text for at, text in enumerate(texts)}
    claude.drive(
        [[{"name": "Grep", "input": {"pattern": x, "glob": searches[x]}} for x in searches]]
    )
    given = {}
    for arguments in map(json.loads, log.read_text().splitlines()):
        for pattern in searches.keys() & {*arguments}:
            given[searches[pattern]] = arguments[arguments.index(pattern) + 2 : -1 : 2]
    assert given == {text: pieces(text) for text in texts}
