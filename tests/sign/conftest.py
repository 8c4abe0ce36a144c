import threading

import pytest

from sigil_hook_cli.sign.client import Endpoint, SignClient
from sigil_hook_cli.sign.request import build_request
from tests.support.sign_double import SignDouble


@pytest.fixture
def sign():
    with SignDouble() as double:
        yield double


@pytest.fixture
def connect(sign):
    """Make a client of the double, with any field of its endpoint replaced."""
    clients = []

    def connect(**changes):
        endpoint = Endpoint(sign.info["origin"], sign.info["ca_file"])._replace(**changes)
        clients.append(SignClient(endpoint))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()


@pytest.fixture
def ask(sign, connect):
    """Authorize a command, through one client for the whole test unless given another."""
    usual = connect()

    def ask(command="ls", client=usual, **changes):
        options = {name: sign.info[name] for name in ("api_key", "policy_hash")}
        request = build_request("claude-code", "agent", {"action": "bash", "command": command})
        return client.authorize(request, **{**options, "timeout_ms": 10_000, **changes})

    return ask


@pytest.fixture
def exchanges_end():
    """Whether the client's threads all end by themselves."""

    def exchanges_end():
        threads = [thread for thread in threading.enumerate() if thread.name == "sign-exchange"]
        for thread in threads:
            thread.join(5)
        return not any(thread.is_alive() for thread in threads)

    return exchanges_end
