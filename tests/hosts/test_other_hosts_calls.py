"""Codex's, Hermes's and OpenClaw's tools, under the starter Warrant and the guard."""

import json
import pwd

import pytest

PATH, SECRET = "SIGIL_POLICY_VIOLATION_BLOCKED_PATH", "SIGIL_GUARD_SECRET"
SOMEBODY = pwd.getpwuid(0).pw_name


def patch(header):
    return f"*** Begin Patch\n{header}\n+planted\n*** End Patch"


def code(user, host, tool, arguments):
    return user.code(user.payload(tool, arguments), "--host", host)


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("codex", "apply_patch", {"command": patch("*** Add File: src/@types/a b.ts")}),
        ("codex", "view_image", {"path": "shot.png"}),
        ("codex", "clocksleep", {"duration_ms": 5}),
        ("codex", "collaborationspawn_agent", {"task_name": "t", "message": "planted"}),
        ("codex", "image_genimagegen", {"prompt": "planted"}),
        ("codex", "list_mcp_resources", {}),
        ("codex", "mcp__docs__search", {"query": "planted"}),
        ("hermes", "terminal", {"command": "make", "workdir": None}),
        ("hermes", "process", {"action": "poll", "session_id": "p"}),
        ("hermes", "process", {"action": "submit", "data": "it's fine"}),
        ("hermes", "execute_code", {"code": "print(1)"}),
        ("hermes", "patch", {"path": "a", "old_string": "planted", "new_string": "", "patch": ""}),
        ("hermes", "search_files", {"pattern": "*.py", "target": "files"}),
        ("hermes", "search_files", {"pattern": "TODO", "path": "", "file_glob": None}),
        ("hermes", "web_extract", {"urls": ["https://example.com", {"href": "https://a.example"}]}),
        ("hermes", "vision_analyze", {"image_url": "data:image/png;base64,planted"}),
        ("hermes", "text_to_speech", {"text": "planted", "output_path": ""}),
        ("hermes", "browser_snapshot", None),
        ("hermes", "delegate_task", {"goal": "planted"}),
        ("openclaw", "process", {"action": "poll", "data": "", "keys": []}),
        ("openclaw", "process", {"action": "send-keys", "keys": ["C-c", "Enter"]}),
        ("openclaw", "code_mode_exec", {"code": 'return await read({path: "a"})'}),
        ("openclaw", "ls", {}),
        ("openclaw", "write", {"path": "@types/a.ts", "content": "planted"}),
        ("openclaw", "browser", {"action": "open", "targetUrl": "about:blank"}),
        ("openclaw", "message", {"action": "send", "message": "planted", "media": "a.png"}),
        ("openclaw", "plugins", {"action": "list"}),
        ("openclaw", "docs__search", {"query": "planted"}),
    ],
)
def test_ordinary_work_passes_and_its_content_is_not_kept(user, host, tool, arguments):
    assert code(user, host, tool, arguments) is None
    assert "planted" not in json.dumps(user.entries())


@pytest.mark.parametrize(
    ("host", "tool", "arguments", "expected"),
    [
        ("codex", "apply_patch", {"command": patch("*** Move to: /etc/a")}, PATH),
        ("codex", "apply_patch", {"command": patch("no header")}, "SIGIL_INPUT_MALFORMED"),
        ("codex", "multi_env_copy_file", {"source_path": "a", "target_path": "/etc/a"}, PATH),
        ("codex", "codex_settingsupdate", {}, "SIGIL_POLICY_VIOLATION"),
        ("hermes", "write_file", {"path": f"~{SOMEBODY}/../../etc/a"}, PATH),
        ("hermes", "patch", {"mode": "patch", "patch": "***Move File: a->/etc/a"}, PATH),
        ("hermes", "patch", {"mode": "replace", "path": "/etc/a", "patch": patch("")}, PATH),
        ("hermes", "text_to_speech", {"text": "a", "output_path": "/etc/a"}, PATH),
        ("hermes", "search_files", {"pattern": "KEY", "file_glob": ".env"}, SECRET),
        ("hermes", "vision_analyze", {"image_url": "~/.ssh/id_rsa"}, SECRET),
        ("hermes", "terminal", {"command": "cat id_rsa", "workdir": "~/.ssh"}, SECRET),
        ("hermes", "process", {"action": "submit", "data": "cat ~/.ssh/id_rsa"}, SECRET),
        ("hermes", "new_tool", {}, "SIGIL_TOOL_UNCLASSIFIED"),
        ("openclaw", "write", {"path": "@/etc/a"}, PATH),
        ("openclaw", "edit", {"path": "@FILE://localhost/%65tc/a"}, PATH),
        ("openclaw", "write", {"path": "~/.netrc</arg_value>>"}, PATH),
        ("openclaw", "apply_patch", {"input": patch("\ufeff*** Add File: @/etc/a")}, PATH),
        ("openclaw", "read", {"path": "@.env"}, SECRET),
        ("openclaw", "message", {"attachments": [{"media": "~/.ssh/id_rsa"}]}, SECRET),
        ("openclaw", "process", {"data": "ls", "literal": "cat ~/.ssh/id_rsa"}, SECRET),
        ("openclaw", "plugins", {"action": "disable"}, "SIGIL_POLICY_VIOLATION"),
    ],
)
def test_what_the_host_would_really_do_is_judged(user, host, tool, arguments, expected):
    (user.project / ".env").write_text("KEY=dummy")
    assert (code(user, host, tool, arguments) or "allowed").startswith(expected)


def test_polling_a_process_passes_a_warrant_with_blocked_commands(user):
    user.use_warrant("version: 2.0.0\n## tool_calls\nallowed: bash\nbash.blocked_commands: sudo\n")
    assert code(user, "hermes", "process", {"action": "poll"}) is None
    assert code(user, "hermes", "process", {"action": "submit", "data": "sudo true"})


def test_a_media_argument_is_judged_as_a_file_or_as_a_url(user):
    user.use_warrant("version: 2.0.0\n## tool_calls\nallowed: file_read\n")
    assert code(user, "openclaw", "view_image", {"paths": ["a.png"]}) is None
    assert code(user, "openclaw", "view_image", {"paths": ["a.png", "https://example.com/a.png"]})
