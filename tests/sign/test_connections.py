import base64
import contextlib
import json
import select
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sigil_hook_cli.core.verdicts import Permit
from tests.support.sign_double import SignDouble


@contextlib.contextmanager
def listener(serve):
    """A loopback port whose first connection goes to `serve`."""

    def accept():
        with contextlib.suppress(OSError), server.accept()[0] as connection:
            serve(connection)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=accept, daemon=True).start()
        yield server.getsockname()[1]


@pytest.fixture
def pinned(sign, connect):
    """A client that needs one connection only."""
    return lambda **changes: connect(pinned_jwk=json.dumps(sign.info["jwk"]), **changes)


def test_a_connection_is_kept_and_replaced_when_closed_while_idle(sign, ask, pinned):
    client = pinned()
    for connections in (1, 2, 3):
        assert all(isinstance(ask(client=client).outcome, Permit) for _ in range(3))
        assert sign.connections == connections
        sign.close_connections()
    assert len(sign.requests) == 9


def test_calls_pass_one_that_hangs(sign, ask):
    with ThreadPoolExecutor(17) as pool:
        slow = pool.submit(ask, "SIGN_FAULT_hang", timeout_ms=60_000)
        answers = list(pool.map(ask, map(str, range(100))))
        assert not slow.done()
        sign.stopping.set()
    assert all(isinstance(answer.outcome, Permit) for answer in answers)
    assert len(sign.requests) == 101


@pytest.mark.parametrize(
    "pieces",
    [
        [b"H"],
        [b"nonsense\r\n\r\n"],
        [b"HTTP/1.1 200 OK\r\n"],
        [b"HTTP/1.1 200 OK\r\nX: ", *[b"x"] * 1000],
        [b"HTTP/1.1 100 Continue\r\n\r\n"] * 1000,
        [b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 2\r\n\r\n{}"],
    ],
)
def test_any_byte_is_an_answer(sign, ask, exchanges_end, pieces):
    ask()
    sign.raw_answer = pieces
    answer = ask(timeout_ms=600)
    assert (answer.outcome.code, answer.reach) == ("SIGIL_RESPONSE_INVALID", "answered")
    assert exchanges_end()


def test_an_untrusted_certificate_gets_no_request(sign, ask, connect, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", sign.info["ca_file"])
    wrong_name = sign.info["origin"].replace("localhost", "127.0.0.1")
    with SignDouble() as other:
        for changes in (
            {"ca_file": None},
            {"ca_file": other.info["ca_file"]},
            {"origin": wrong_name},
        ):
            answer = ask(client=connect(**changes))
            assert answer.reach == "untrusted_certificate"
            assert "certificate is not trusted" in answer.outcome.message
    assert sign.headers_seen == []


def test_a_closed_or_silent_port_is_an_outage(ask, pinned):
    with socket.socket() as closed, socket.create_server(("127.0.0.1", 0)) as silent:
        closed.bind(("127.0.0.1", 0))
        for port in (closed.getsockname()[1], silent.getsockname()[1]):
            answer = ask(client=pinned(origin=f"https://127.0.0.1:{port}"), timeout_ms=300)
            assert (answer.outcome.code, answer.reach) == ("SIGIL_UNREACHABLE", "no_response")


def test_a_proxy_tunnels(sign, ask, pinned):
    seen = []

    def tunnel(client):
        seen.append(client.recv(4096))
        with socket.create_connection(sign.server_address) as server:
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {client: server, server: client}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    with listener(tunnel) as port:
        client = pinned(proxy=f"http://me:hunter2@127.0.0.1:{port}")
        assert all(isinstance(ask(client=client).outcome, Permit) for _ in range(2))
    assert base64.b64encode(b"me:hunter2") in seen[0]


def test_a_refusal_by_the_proxy_is_not_an_outage(ask, pinned):
    def refuse(client):
        client.recv(4096)
        client.sendall(b"HTTP/1.1 407 hunter2\r\n\r\n")

    with listener(refuse) as port:
        answer = ask(client=pinned(proxy=f"http://me:hunter2@127.0.0.1:{port}"))
    assert answer.reach == "answered"
    assert answer.outcome.message.endswith("the proxy refused the connection (HTTP 407).")


def test_a_dripping_proxy_holds_no_thread(sign, ask, pinned, exchanges_end):
    def drip(client):
        while not sign.stopping.wait(0.05):
            client.sendall(b"H")

    with listener(drip) as port:
        answer = ask(client=pinned(proxy=f"http://127.0.0.1:{port}"), timeout_ms=300)
        assert answer.outcome.code == "SIGIL_UNREACHABLE"
        assert exchanges_end()
