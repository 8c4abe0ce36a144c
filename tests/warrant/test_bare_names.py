"""In `blocked_paths`, a name with no slash holds in every folder."""

import json

import pytest

WARRANT = "version: 2.0.0\n## tool_calls\nallowed: bash, file_write\nfile_write.blocked_paths: {}\n"


@pytest.mark.parametrize(
    ("entry", "path", "is_blocked"),
    [
        ("yarn.lock", "yarn.lock", True),
        ("yarn.lock", "web/app/yarn.lock", True),
        ("yarn.lock\u200b", "web/yarn.lock", True),
        ("vendor", "web/vendor/a.js", True),
        ("vendor", "web/vendors.js", False),
        ("./yarn.lock", "web/yarn.lock", False),
        ("project", "notes.md", False),  # the project's own name does not count
    ],
)
def test_a_bare_name(user, entry, path, is_blocked):
    warrant = user.home / "names.md"
    warrant.write_text(WARRANT.format(entry))
    write = {"tool_name": "Write", "tool_input": {"file_path": str(user.project / path)}}
    command = user.bash(f"echo x > {path}")
    for payload in (command, json.dumps(json.loads(command) | write).encode()):
        assert bool(user.hook(payload, "--warrant", warrant)) == is_blocked
