import pytest

from sigil_hook_cli.calls.manifest import host_names
from tests.support.user import ROOT, copy_of_the_program


@pytest.mark.parametrize("host", host_names())
def test_known_tables(user, host):
    """The digest in each also pins a published version's content."""
    user.configure("broken settings have no say")
    table = (ROOT / f"golden/manifest-{host}.md").read_text()
    assert user.run("manifest", "--host", host).stdout == table


@pytest.fixture
def document(user):
    path = user.project / "README.md"
    path.write_text("# Ours")
    assert user.run("manifest", "--check", path).returncode == 1
    for host in ("cowork", "claude-code"):
        assert user.run("manifest", "--host", host, "--write", path).returncode == 0
    return path


def test_a_formatter_causes_no_drift(user, document):
    text = document.read_text().replace(" | ", "   |  ").replace("| ---", "|:------")
    document.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    before = document.read_bytes()
    assert user.run("manifest", "--check", document).returncode == 0
    user.run("manifest", "--write", document)
    assert document.read_bytes() == before


def test_drift_is_shown_and_fixed(user, document):
    before = document.read_text()
    document.write_text(before.replace("`Read` | governed", "`Read` | excluded", 1))
    result = user.run("manifest", "--check", document)
    assert result.returncode == 1
    assert "-| `Read` | excluded" in result.stdout
    assert "sigil-hook manifest --write" in result.stdout
    user.run("manifest", "--write", document)
    assert document.read_text() == before


def test_an_unclosed_block_is_not_overwritten(user, document):
    document.write_text("<!-- sigil-manifest:cowork -->\nprecious\n")
    result = user.run("manifest", "--write", document)
    assert (result.returncode, "line 1" in result.stderr) == (1, True)
    assert "precious" in document.read_text()


def test_new_content_needs_a_new_version(user, document, tmp_path):
    other = copy_of_the_program(tmp_path)
    manifest = tmp_path / "manifests/cowork.toml"
    manifest.write_text(manifest.read_text().replace("4096", "4097"))
    for flag in ("--check", "--write"):
        result = user.run("manifest", flag, document, hook=other)
        assert (result.returncode, "raise the version" in result.stderr) == (1, True)
    manifest.write_text(manifest.read_text().replace("version = 1", "version = 2"))
    for flag in ("--write", "--check"):
        assert user.run("manifest", flag, document, hook=other).returncode == 0
