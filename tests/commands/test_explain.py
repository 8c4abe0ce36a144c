import json

from sigil_hook_cli.formats import canon


def test_a_command_is_explained_and_not_recorded(user):
    shown = user.run("explain", "--", "cd ~ && rm -fr Music").stdout
    assert "SIGIL_GUARD_DELETE" in shown
    assert f"deletes {user.home}/Music (recursively)" in shown
    assert "remedy: Leave it in place" in shown
    assert not user.ledger.exists()


def test_the_request_is_the_one_that_sign_gets(user, sign):
    write = {"file_path": "a", "content": "MARKER"}
    payload = user.payload("Write", write, session_id="s")
    shown = user.run("explain", "--json", stdin=payload).stdout
    report = json.loads(shown)
    assert (report["verdict"], report["withheld"], sign.requests) == ("UNDECIDED", ["content"], [])
    assert report["executionBindingDigest"] == canon.digest(write)
    assert "MARKER" not in shown
    user.decide(payload)
    assert report["parts"][0]["request"]["txCommit"] == sign.requests[0]["txCommit"]


def test_bad_input_is_explained_too(user):
    assert "SIGIL_INPUT_MALFORMED" in user.run("explain", stdin=b"{").stdout
