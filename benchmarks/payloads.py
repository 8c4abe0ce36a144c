"""A working day's mix of calls. They are data: nothing runs them."""

import sysconfig
from pathlib import Path

from tests.support.user import User

SESSION = "b2335929-4a93-4ece-b14b-fe7c967d2b81"
COMMANDS = [
    "git status --short",
    "python -m pytest tests/test_api.py -q 2>&1 | tail -20",
    'grep -rn "TODO" src --include="*.ts" | head -40',
    "cd web && npm run build && npm test -- --run",
    "git add -A && git commit -m \"$(cat <<'EOF'\nFix the parser\n\n1) It lost a line.\nEOF\n)\"",
    "rm -rf build dist && mkdir -p build && cmake -S . -B build",
    'for f in src/*.py; do wc -l "$f"; done | sort -n',
    "sed -n '120,180p' src/server/routes.go",
    "curl -s http://localhost:3000/health | jq .status",
    "cat > notes/plan.md <<'EOF'\n# Plan\n\nRemove the old build with rm -rf build.\nEOF",
]


def shell_calls(user: User) -> list[bytes]:
    return [
        user.bash(command, session_id=SESSION, hook_event_name="PreToolUse") for command in COMMANDS
    ]


def mixed_calls(user: User) -> list[bytes]:
    file = str(user.project / "src/app.py")
    others = [
        ("Read", {"file_path": file}),
        ("Read", {"file_path": file, "offset": 100, "limit": 40}),
        ("Edit", {"file_path": file, "old_string": "a = 1", "new_string": "a = 2"}),
        ("Write", {"file_path": file, "content": source_code(4000)}),
        ("Grep", {"pattern": r"def \w+", "path": "src", "glob": "*.py"}),
        ("WebFetch", {"url": "https://example.com/docs?page=2", "prompt": "Summarise"}),
        ("mcp__tracker__search", {"query": "crash", "min_score": 0.7}),
    ]
    return shell_calls(user) + [user.payload(*call, session_id=SESSION) for call in others]


def large_write(user: User, size: int) -> list[bytes]:
    write = {"file_path": str(user.project / "big.py"), "content": source_code(size)}
    return [user.payload("Write", write, session_id=SESSION)]


def source_code(size: int) -> str:
    """Real code, with its quotes, line breaks and odd accent: Python's own library."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    text = "".join(file.read_text(errors="replace") for file in files[: 1 + size // 4000])
    return (text * (1 + size // len(text)))[:size]
