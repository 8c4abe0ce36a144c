"""Where `make test-hosts` puts the real hosts, and how one is run."""

import contextlib
import os
import signal
import subprocess
import threading

from tests.support.user import ROOT

HOSTS = ROOT / ".build/hosts"


@contextlib.contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def run_host(user, command, env=None, seconds=180):
    """Its output. It must succeed, and whatever it leaves running is ended."""
    (user.home / "tmp").mkdir(exist_ok=True)
    env = {"LANG": "C.UTF-8", "TMPDIR": str(user.home / "tmp"), **(env or {})}
    options = {"stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT, "start_new_session": True}
    process = user.start(hook=list(map(str, command)), env=env, **options)
    try:
        output = process.communicate(timeout=seconds)[0].decode()
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == 0, output
    return output
