import json

import pytest

BASE = "version: 2.1.0\n## tool_calls\nallowed: bash, file_write\n"
CAP = "## soft_limits\ncap.c.action: file_write\ncap.c.window: day\n"


def patch(user, *names):
    files = "".join(f"*** Add File: {name}\n+x\n" for name in names)
    text = f"*** Begin Patch\n{files}*** End Patch\n"
    return user.code(user.payload("apply_patch", {"command": text}, session_id="s"), "--host=codex")


@pytest.mark.parametrize(
    "limit",
    [
        "## execution_limits\nmax_tool_calls_per_task: 2",
        "## execution_limits\nmax_tool_calls_per_hour: 2",
        "## soft_limits\ndaily_tool_calls: 2",
        CAP + "cap.c.max_count: 2",
    ],
)
def test_a_patch_of_three_files_is_one_call(user, limit):
    user.use_warrant(BASE + limit)
    assert patch(user, "a", "b", "c") is patch(user, "a", "b", "c") is None
    assert "LIMIT_EXCEEDED" in patch(user, "a")
    assert user.run("log", "replay").stdout == "3 same, 0 different, 0 skipped.\n"


def test_it_counts_once_in_each_group(user):
    user.use_warrant(BASE + CAP + "cap.c.max_count: 1\ncap.c.group_by: path")
    assert patch(user, "a", "b") is patch(user, "c") is None
    assert "LIMIT_EXCEEDED" in patch(user, "d", "b")


def test_amounts_add_up(user):
    cap = "cap.c.max_sum_usd: 2\ncap.c.amount_field: metadata.cost"
    user.use_warrant(BASE + CAP.replace("file_write", "bash") + cap)

    def run(*commands):
        body = {"name": "shell", "params": {"commands": commands}, "metadata": {"cost": "1"}}
        return user.code(json.dumps(body).encode(), "--host=agent-hooks")

    assert "LIMIT_EXCEEDED" in run("ls", "pwd", "id")
    assert run("ls", "pwd") is None
