import hashlib

import click
import pytest

from sigil_hook_cli.commands import COMMANDS
from sigil_hook_cli.commands.main import root


def test_digest(user):
    expected = hashlib.sha256(b"sigil-canon/1|a1:i1;;").hexdigest()
    assert user.run("digest", stdin=b"[1.0]").stdout == expected + "\n"
    refused = user.run("digest", stdin=b"[0.7]")
    assert (refused.returncode, refused.stdout, "fraction" in refused.stderr) == (1, "", True)


def test_warrant_hash(user):
    warrant = user.project / "warranty.md"
    warrant.write_text("version: 1.0.0\n")
    expected = hashlib.sha256(b'{"version":"1.0.0"}').hexdigest()
    assert user.run("warrant", "hash", warrant).stdout == expected + "\n"
    warrant.write_text("version: 1.0.0\n## tools\n")
    refused = user.run("warrant", "hash", warrant)
    assert (refused.returncode, refused.stdout, "line 2" in refused.stderr) == (1, "", True)


def test_a_misspelt_command_fails(user):
    assert user.run("manifets").returncode == 2


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example_and_takes_config(name):
    command = root.get_command(click.Context(root), name)
    for each in [command, *getattr(command, "commands", {}).values()]:
        assert "Example" in each.help
        if not isinstance(each, click.Group):
            assert any("--config" in parameter.opts for parameter in each.params)
