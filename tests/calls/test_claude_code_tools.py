"""Claude Code's tools that name files and URLs in lists and maps."""

import pytest

from sigil_hook_cli.calls.manifest import load_manifest
from sigil_hook_cli.core.verdicts import Excluded

SELF = "SIGIL_GUARD_SELF_PROTECTION"
WARRANT = "version: 2.0.0\n## tool_calls\nallowed: file_read, web_fetch\n"
LINK = "https://claude.ai/artifact/1"
UPLOADED = {"file_uuid": "u", "file_name": ".env", "size": 1, "is_image": False}
# Each way to send a file, with FILE for its path.
SENDS = [
    ("SendUserFile", {"files": ["FILE"], "status": "normal"}),
    ("SendUserFile", {"files": "FILE"}),
    ("SendFile", {"to": "peer", "files": ["FILE"]}),
    ("SendUserMessage", {"message": "m", "attachments": [UPLOADED, "FILE"]}),
    ("Brief", {"message": "m", "attachments": ["FILE"]}),
    ("ThreadsSendMessage", {"files": ["FILE"]}),
    ("Artifact", {"file_path": "FILE"}),
    ("Artifact", {"action": "upload_asset", "file_paths": ["FILE"]}),
    ("Artifact", {"files": ["FILE"]}),
    ("Artifact", {"files": [{"path": "FILE", "contentType": "text/plain"}]}),
    ("Artifact", {"files": {"a.txt": "FILE", "gone.css": None}}),
    ("Artifact", {"files": {"a.txt": {"from": "FILE", "contentType": "text/plain"}}}),
    ("Artifact", {"action": "write_db", "writes": [{"op": "set", "file_path": "FILE"}]}),
    ("ArtifactData", {"action": "set", "file_path": "FILE"}),
    ("ArtifactData", {"action": "batch", "writes": [{"data": {"a": 0.5}}, {"file_path": "FILE"}]}),
    ("ArtifactCheck", {"file_path": "FILE"}),
    ("DesignSync", {"method": "write_files", "files": [{"path": "a", "localPath": "FILE"}]}),
    ("DesignSync", {"method": "finalize_plan", "writes": ["a"], "localDir": "FILE"}),
    ("PublishPlugin", {"path": "FILE"}),
    ("SavePlugin", {"folder": "FILE"}),
    ("Projects", {"method": "project_write", "path": "a", "local_path": "FILE"}),
    ("Workflow", {"scriptPath": "FILE"}),
    ("RunWorkflow", {"scriptPath": "FILE"}),
]


def naming(user, tool, tool_input, path):
    return user.payload(tool, tool_input).replace(b"FILE", path.encode())


def places(user, payload):
    """Each part's effect and target, less the part that stands for the service."""
    parts = user.decide(payload).call.parts
    targets = [(part.effect, part.intent.get("path") or part.intent.get("url")) for part in parts]
    return [f"{effect} {x.removeprefix(f'{user.project}/')}" for effect, x in targets if x]


@pytest.mark.parametrize(("tool", "tool_input"), SENDS)
def test_a_file_that_is_sent_is_read(user, tool, tool_input):
    ordinary = naming(user, tool, tool_input, "out/report")
    assert (user.code(ordinary), places(user, ordinary)) == (None, ["read out/report"])
    for secret in (".env", " .env ", "~/.ssh"):
        assert user.code(naming(user, tool, tool_input, secret)) == "SIGIL_GUARD_SECRET"


@pytest.mark.parametrize(
    ("tool", "tool_input", "expected"),
    [
        ("SendUserFile", {"files": ["a", "b", "a"]}, ["read a", "read b"]),
        ("SendUserFile", {"files": []}, []),
        ("ShareOnboardingGuide", {}, ["read ONBOARDING.md"]),
        (
            "Artifact",
            {"file_path": "p.html", "root": "dist", "files": {"a": "a.js", "b": "/tmp/b.js"}},
            ["read p.html", "read dist/a.js", "read /tmp/b.js"],
        ),
        ("Artifact", {"file_path": "p.html", "edits": [{}]}, ["read p.html", "write p.html"]),
        ("Artifact", {"file_path": "p.html", "edits": [], "files": {}}, ["read p.html"]),
        ("Artifact", {"files": {"a": {"artifact": LINK, "path": ".env"}}}, [f"fetch {LINK}"]),
        ("Artifact", {"action": "read", "url": LINK, "path": "a.js"}, [f"fetch {LINK}"]),
        (
            "Artifact",
            {"from_url": LINK, "type_url": LINK + "2"},
            [f"fetch {LINK}", f"fetch {LINK}2"],
        ),
        ("Artifact", {"url": "claude.ai/artifact/1"}, [f"fetch {LINK}"]),
        ("Artifact", {"url": "", "file_path": "", "out_dir": "", "file_paths": []}, []),
        ("Artifact", {"out_dir": "o", "paths": ["a", "b"]}, ["write o", "write o/a", "write o/b"]),
        (
            "ArtifactData",
            {"action": "get", "out_dir": "o", "collection": "c", "doc_id": "d"},
            ["write o", "write o/c", "write o/c/d.json"],
        ),
        ("ArtifactComments", {"action": "reply", "url": LINK, "text": "t"}, [f"fetch {LINK}"]),
        ("DesignSync", {"method": "get_file", "path": ".env"}, []),
    ],
)
def test_parts(user, tool, tool_input, expected):
    payload = user.payload(tool, tool_input)
    assert (user.code(payload), places(user, payload)) == (None, expected)


@pytest.mark.parametrize(
    ("tool", "tool_input", "code"),
    [
        ("SendUserFile", {"files": ["a.md", "b.md", "tls.key"]}, "SIGIL_GUARD_SECRET"),
        ("Artifact", {"root": "~/.aws", "files": ["credentials"]}, "SIGIL_GUARD_SECRET"),
        ("Artifact", {"out_dir": "~", "path": ".claude/settings.json"}, SELF),
        ("Artifact", {"file_path": ".claude/settings.json", "edits": [{}]}, SELF),
        (
            "ArtifactData",
            {"out_dir": ".", "collection": ".claude", "doc_id": "settings"},
            SELF,
        ),
        ("SendUserFile", {"files": list(map(str, range(1025)))}, "SIGIL_INPUT_OVERSIZE"),
        ("SendUserMessage", {"attachments": ["a" * 8193]}, "SIGIL_INPUT_OVERSIZE"),
        ("SendUserMessage", {"attachments": ["a\0"]}, "SIGIL_INPUT_MALFORMED"),
    ],
)
def test_refusals(user, tool, tool_input, code):
    assert user.code(user.payload(tool, tool_input)) == code


@pytest.mark.parametrize(
    "more", [{}, {"attachments": []}, {"attachments": None}, {"attachments": [UPLOADED]}]
)
def test_a_message_with_no_file_is_excluded(user, more):
    payload = user.payload("SendUserMessage", {"message": "m", "status": "normal"} | more)
    assert isinstance(user.decide(payload).outcome, Excluded)


def test_an_attachment_does_not_pass_on_broken_settings(user):
    user.configure("broken")
    payload = user.payload("SendUserMessage", {"message": "m", "attachments": [".env"]})
    assert user.code(payload) == "SIGIL_CONFIG_INVALID"


def test_a_service_needs_no_field(user):
    tools = load_manifest("claude-code").tools
    services = [tool for tool, classes in tools.items() if "Service" in classes]
    assert {"ListSkills", "SearchMcpRegistry", "ArtifactCheck"} <= {*services}
    for tool in [*services, "ObserverReport", "FetchInboxMessage"]:
        assert user.code(user.payload(tool, {})) is None, tool


def test_a_gathered_url_loses_its_credentials(user):
    call = user.decide(user.payload("Artifact", {"from_url": f"{LINK}?token=t"})).call
    assert call.parts[1].intent["url"] == f"{LINK}?token=WITHHELD"
    assert call.whole_urls == (f"{LINK}?token=t",)


def test_a_setting_that_governs_a_listed_tool_changes_nothing(user):
    user.use_warrant(WARRANT, '[tools]\nArtifactData = "governed"\n')
    assert user.code(user.payload("ArtifactData", {"file_path": ".env"})) == "SIGIL_GUARD_SECRET"


def test_a_tool_from_the_settings_must_fill_in_its_class(user):
    user.use_warrant(WARRANT, '[tools]\nOther = "Upload"\n')
    assert user.code(user.payload("Other", {"path": ".env"})) == "SIGIL_GUARD_SECRET"
    assert user.code(user.payload("Other", {})) == "SIGIL_INPUT_MALFORMED"


def test_the_warrant_judges_what_is_saved(user):
    user.use_warrant(WARRANT)
    assert user.code(user.payload("Artifact", {"url": LINK})) is None
    assert user.code(user.payload("Artifact", {"url": LINK, "out_dir": "o"})) is not None
