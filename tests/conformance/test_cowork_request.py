import json

from sigil_hook_cli.formats import commit
from tests.support.vectors import load_vectors


def test_the_request_is_sigils_but_for_the_stronger_commitment(user, sign):
    expected = load_vectors("sign/cowork_pretooluse.json")
    envelope = expected["intent"]["metadata"]["cowork"]
    payload = {
        "session_id": expected["intent"]["task_id"],
        "tool_name": envelope["toolName"],
        "tool_input": {"command": expected["intent"]["command"]},
        "tool_use_id": envelope["toolUseId"],
        "permission_mode": envelope["permissionMode"],
        "cwd": envelope["cwd"],
    }
    flags = ["--host", "cowork", "--agent-id", expected["agentId"], "--no-resident"]
    assert user.hook(json.dumps(payload).encode(), *flags) is None

    [sent] = sign.requests
    envelope["coverage"] = sent["intent"]["metadata"]["cowork"]["coverage"]
    expected["txCommit"] = commit.digest(expected["intent"])
    expected["request_nonce"] = sent["request_nonce"]
    assert json.dumps(sent) == json.dumps(expected)  # in the same order, too
