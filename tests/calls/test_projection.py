import json

import pytest

from sigil_hook_cli.formats import canon, commit
from tests.support.user import ROOT, code_of, copy_of_the_program

COWORK = ("--host", "cowork", "--authority", "local")
OPAQUE = "mcp__0123456789ab"


def parts(user, tool, tool_input, *flags, **more):
    return user.decide(user.payload(tool, tool_input, **more), *flags).call.parts


def test_every_captured_payload_is_classified_and_only_powershell_is_in_doubt(user):
    for line in (ROOT / "golden/claude-code-payloads.jsonl").read_bytes().splitlines():
        assert user.code(line) is None or b'"PowerShell"' in line, line


@pytest.mark.parametrize("flags", [(), COWORK])
@pytest.mark.parametrize(
    ("tool", "tool_input", "classes"),
    [
        (OPAQUE, {"command": "ls"}, ["Bash"]),
        (OPAQUE, {"command": "ls", "timeout": 5, "description": "d"}, ["Bash"]),
        (OPAQUE, {"command": "ls", "channel": "c"}, ["Bash", "MCP"]),
        (OPAQUE, {"url": "https://a.example", "prompt": "p"}, ["WebFetch"]),
        (OPAQUE, {"command": "ls", "url": "https://a.example"}, ["Bash", "WebFetch", "MCP"]),
        (OPAQUE, {"command": ["ls"]}, ["MCP"]),
        ("mcp__workspace__bash", {"command": "ls"}, ["Bash"]),
        ("mcp__workspace__web_fetch", {"url": "https://a.example"}, ["WebFetch"]),
        ("mcp__srv__a.b", {"command": "ls"}, ["MCP"]),
    ],
)
def test_classes(user, flags, tool, tool_input, classes):
    assert [part.tool_class for part in parts(user, tool, tool_input, *flags)] == classes


def test_monitor_is_each_thing_that_it_names(user):
    both = {"command": "ls", "ws": {"url": "ws://u:pw@h/"}}
    assert [part.intent for part in parts(user, "Monitor", both)] == [
        {"action": "bash", "command": "ls"},
        {"action": "web_fetch", "url": "ws://h/"},
    ]


@pytest.mark.parametrize(
    ("tool", "tool_input", "path"),
    [
        ("Read", {"file_path": "/w/../etc/passwd"}, "/etc/passwd"),
        ("Read", {"file_path": "//etc//passwd"}, "/etc/passwd"),
        ("Write", {"file_path": "../x"}, "{home}/x"),
        ("NotebookEdit", {"notebook_path": "~/n.ipynb"}, "{home}/n.ipynb"),
        ("Grep", {"pattern": "/a"}, "{home}/project"),
        ("Glob", {"pattern": "/etc/**/*.conf", "path": "src"}, "/etc"),
        ("Glob", {"pattern": "*/../../*"}, "{home}/.."),
    ],
)
def test_paths_are_absolute_and_normal(user, tool, tool_input, path):
    [part] = parts(user, tool, tool_input)
    expected = path.replace("{home}/..", str(user.home.parent)).format(home=user.home)
    assert part.intent["path"] == expected


@pytest.mark.parametrize("flags", [(), COWORK])
def test_a_method_makes_a_fetch_http(user, flags):
    fetch = {"url": "https://a.example/"}
    assert parts(user, "WebFetch", fetch, *flags)[0].intent["action"] == "web_fetch"
    [typed] = parts(user, "WebFetch", fetch | {"method": "get"}, *flags)
    assert (typed.intent["action"], typed.intent["method"]) == ("http", "GET")


@pytest.mark.parametrize(
    ("tool", "tool_input", "flags", "code"),
    [
        ("Bash", {}, (), "SIGIL_INPUT_MALFORMED"),
        ("Bash", {"command": None}, COWORK, "SIGIL_INPUT_MALFORMED"),
        ("Bash", {"command": ["ls"]}, (), "SIGIL_INPUT_MALFORMED"),
        ("Bash", None, (), "SIGIL_INPUT_MALFORMED"),
        (" ", {}, (), "SIGIL_INPUT_MALFORMED"),
        ("Read", {"file_path": "a\0b"}, (), "SIGIL_INPUT_MALFORMED"),
        ("Bash", {"command": ": " + "é" * 2047}, COWORK, None),
        ("Bash", {"command": ": " + "é" * 2047 + "x"}, COWORK, "SIGIL_INPUT_OVERSIZE"),
        ("Bash", {"command": "x" * (2**20 + 1)}, (), "SIGIL_INPUT_OVERSIZE"),
        ("mcp__a__b", dict.fromkeys(map(str, range(33))), COWORK, "SIGIL_INPUT_OVERSIZE"),
        ("mcp__a__b", {"t": 0.7}, COWORK, "SIGIL_INPUT_MALFORMED"),
        ("Write", {"file_path": "a", "content": "x" * 2**21}, COWORK, None),
        ("TodoWrite", {}, COWORK, "SIGIL_TOOL_UNCLASSIFIED"),
        ("bash", {"command": "ls"}, (), "SIGIL_TOOL_UNCLASSIFIED"),
        ("mcp__a__b\n", {}, (), "SIGIL_TOOL_UNCLASSIFIED"),
    ],
)
def test_refusals(user, tool, tool_input, flags, code):
    assert user.code(user.payload(tool, tool_input), *flags) == code


def test_input_that_canon_refuses_is_bound_by_its_commitment(user):
    for value, form in [(7, canon), (0.7, commit), ("\u0301\u0316" * 99_999, commit)]:
        call = user.decide(user.payload("mcp__a__b", {"t": value})).call
        assert call.binding_profile == form.PROFILE
        assert call.binding_digest == form.digest({"t": value})


def test_mcp_identity(user):
    [named] = parts(user, "mcp__my_v1__a__B", {"k": 1}, mcp_server={"name": "my.v1"})
    assert named.intent["action"] == "mcp.my.v1.a__B"
    [frozen] = parts(user, "mcp__Srv__a__B", {"k": 1}, *COWORK)
    assert frozen.projection == {"server": "mcp__Srv__a", "tool": "B", "argument_keys": ["k"]}


GOLDEN = json.loads((ROOT / "golden/requests.json").read_bytes())


@pytest.mark.parametrize("case", GOLDEN, ids=lambda case: case["name"])
def test_known_requests_and_outputs(user, sign, case):
    payload = json.dumps(case["payload"]).encode()
    user.ledger.parent.mkdir(parents=True)
    user.ledger.with_name("digest.key").write_bytes(bytes(32))
    result = user.run("--host", case["host"], "--no-resident", stdin=payload)
    for request in sign.requests:
        del request["request_nonce"]
    assert (sign.requests, result.stdout) == (case["requests"], case["stdout"])


@pytest.mark.parametrize(
    "change", [('effect = "shell"', 'effect = "shel"'), ("\nframework", '\nwire = "x"\nframework')]
)
def test_a_name_that_a_manifest_misspells_is_never_an_allow(user, tmp_path, change):
    hook = copy_of_the_program(tmp_path)
    manifest = tmp_path / "manifests/claude-code.toml"
    manifest.write_text(manifest.read_text().replace(*change))
    assert code_of(user.hook(user.bash("ls"), hook=hook)) == "SIGIL_HOOK_INTERNAL"
