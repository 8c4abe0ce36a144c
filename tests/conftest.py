import os

import pytest
from hypothesis import settings

from sigil_hook_cli import wire
from sigil_hook_cli.backups import store as backups
from sigil_hook_cli.ledger import store
from tests.support.sign_double import SignDouble
from tests.support.user import User

# Seeded, so that a run on one machine is a run on all.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
def user(tmp_path, monkeypatch):
    """Somebody with a throw-away home and a project. Their residents end with the test."""
    user = User(tmp_path)
    for name in os.environ.keys() & set(wire.VARIABLES):
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(user.home))
    yield user
    user.stop_residents()
    store.close_all()
    backups.close_all()


@pytest.fixture
def sign(user):
    """A Sign on loopback, and settings that point the user at it."""
    with SignDouble() as double:
        user.use_sign(double.info)
        yield double
