"""An installer writes to the environment that the call chooses, which may be the guard's own."""

import pytest

from sigil_hook_cli.guard.model.effects import Kind
from tests.support.guarded import effects_of


def changes_environment(command):
    effects = effects_of(command)
    return any(kind == Kind.WRITE and path.startswith("/opt/env/") for kind, path, _ in effects)


@pytest.mark.parametrize(
    "command",
    [
        "/opt/env/bin/pip3 install left",
        "/opt/env/bin/python -Im pip uninstall -y left",
        "cd /opt/env && bin/python -m pip install left",
        "pip --python /opt/env/bin/python install left",
        "pip install --target /opt/env/lib left",
        "PATH=/opt/env/bin:$PATH pip install left",
        "uv pip install -p /opt/env left",
        "VIRTUAL_ENV=/opt/env uv pip sync empty.txt",
        "python3 -m venv --clear /opt/env",
        "uv venv --python 3.12 /opt/env",
    ],
)
def test_a_change_is_a_write(command):
    assert changes_environment(command)


@pytest.mark.parametrize(
    "command",
    [
        "/opt/env/bin/pip list",
        "/opt/env/bin/pip install --dry-run left",
        "/opt/env/bin/pip --python .venv install left",
        "uv venv --python /opt/env/bin/python",
        "pip install left",
    ],
)
def test_other_uses_leave_it_alone(command):
    assert not changes_environment(command)
