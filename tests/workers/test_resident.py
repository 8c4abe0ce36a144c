import json
import os
import signal
import stat
from pathlib import Path

from sigil_hook_cli import wire
from tests.support.user import code_of, copy_of_the_program, wait_for

ALLOWS_BASH = "## tool_calls\nallowed: bash\n"


def is_gone(resident, user):
    return resident not in user.residents()


def test_only_a_call_with_a_session_starts_one(user):
    user.hook(user.bash("ls"))
    user.hook(user.bash("ls", session_id="s"), "--no-resident")
    assert not os.path.exists(wire.socket_folder(user.env))
    resident = user.warm_up()
    assert stat.S_IMODE(Path(resident.socket).parent.stat().st_mode) == 0o700


def test_it_keeps_its_connection_and_keys_but_no_verdict(user, sign):
    user.warm_up()
    for _ in range(4):
        assert user.hook(user.bash("ls")) is None
    assert (len(sign.requests), sign.jwks_fetches) == (4, 1)
    assert sign.connections <= 2


def test_both_workers_give_the_same_bytes(user):
    user.warm_up()
    for payload in [b"{", user.bash("ls"), user.payload("Nöw", {}), user.payload("Read", {})]:
        assert user.run(stdin=payload).stdout == user.run("--no-resident", stdin=payload).stdout


def test_an_edit_applies_to_the_very_next_call(user):
    user.use_warrant(ALLOWS_BASH)
    resident = user.warm_up()
    assert user.hook(user.bash("ls")) is None
    user.use_warrant(ALLOWS_BASH.replace("bash", "http"))
    assert code_of(user.hook(user.bash("ls"))) == "SIGIL_POLICY_VIOLATION_TOOL_CALL_NOT_ALLOWED"
    user.configure("broken")
    assert code_of(user.hook(user.bash("ls"))) == "SIGIL_CONFIG_INVALID"
    user.configure('authority = "local"\nresident = false\n')
    assert user.hook(user.bash("ls", session_id="s")) is None
    wait_for(lambda: is_gone(resident, user))


def test_flags_and_credentials_travel_with_each_call(user):
    user.warm_up()
    assert code_of(user.hook(user.bash("ls"), env={"SIGIL_API_KEY": "k"})) == "SIGIL_CONFIG_MISSING"
    assert user.hook(user.bash("ls")) is None


def test_two_installs_never_get_each_others_answers_and_an_upgrade_is_noticed(user, tmp_path):
    other = copy_of_the_program(tmp_path)
    user.warm_up()
    resident = user.warm_up(hook=other)
    codes = tmp_path / "sigil_hook_cli/core/codes.py"
    codes.write_text(codes.read_text().replace("Use another tool", "UPGRADED"))
    assert "UPGRADED" in user.hook(user.payload("New", {}), hook=other)
    assert "UPGRADED" not in user.hook(user.payload("New", {}))
    wait_for(lambda: is_gone(resident, user))


def test_a_dead_or_stopped_resident_does_not_block_work(user):
    resident = user.warm_up()
    os.kill(resident.pid, signal.SIGSTOP)
    assert user.hook(user.bash("ls")) is None
    assert not os.path.exists(resident.socket)
    assert "Stopped" in user.run("resident", "stop").stdout
    resident = user.warm_up()
    os.kill(resident.pid, signal.SIGKILL)
    wait_for(lambda: is_gone(resident, user))
    assert user.warm_up().pid != resident.pid


def test_it_exits_when_its_socket_goes(user):
    resident = user.warm_up()
    os.unlink(resident.socket)
    wait_for(lambda: json.loads(user.run("resident", "status", "--json").stdout) == [])


def test_status_and_stop(user):
    resident = user.warm_up()
    assert str(resident.pid) in user.run("resident", "status").stdout
    assert user.run("resident", "stop").returncode == 0
    assert user.run("resident", "status").stdout == "No resident is running.\n"


def test_a_home_too_long_for_a_socket_address(user):
    user.env["HOME"] = str(user.home / ("é long " * 30))
    user.warm_up()
    assert user.hook(user.bash("ls")) is None
