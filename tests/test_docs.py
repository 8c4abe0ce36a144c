"""The manual says what the program does."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from sigil_hook_cli.core.codes import Code
from tests.support.registered import reason_from
from tests.support.sign_double import SignDouble
from tests.support.user import HOOK, ROOT

README = (ROOT / "README.md").read_text()
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)


def test_the_readmes_examples(user):
    user.env["PATH"] = f"{Path(HOOK).parent}:{user.env['PATH']}"
    with SignDouble() as sign:
        info = sign.info
        user.configure(
            f'authority = "local"\n[sign]\napi_url = "{info["origin"]}"\n'
            f'ca_file = "{info["ca_file"]}"\n'
        )
        (user.project / "key.txt").write_text(info["api_key"] + "\n")
        env = {"POLICY_HASH": info["policy_hash"]}
        for example in re.split(r"(?m)^\$ ", "".join(blocks("console")))[1:]:
            command, _, shown = example.partition("\n")
            result = user.run(hook=["sh", "-c", command], env=env)
            assert result.returncode == 0, result.stderr
            pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
            assert re.fullmatch(pattern, result.stdout, re.DOTALL), result.stdout
        assert [request["intent"]["command"] for request in sign.requests] == ["ls"]


def test_the_readmes_set_up(user):
    commands = [line for line in blocks("sh")[0].splitlines() if line.startswith("sigil-hook")]
    script = "\n".join(commands).replace("sigil-hook", HOOK)
    subprocess.run(["sh", "-ec", script], env=user.env, cwd=user.project, check=True)

    by_hand = blocks("json")[0].replace("/home/you/.local/bin/sigil-hook", HOOK)
    by_hand = by_hand.replace("/home/you/.config/sigil-hook/config.toml", str(user.config))
    entry = json.loads(by_hand)["hooks"]["PreToolUse"][0]["hooks"][0]
    assert reason_from(user, entry, user.bash("ls")) is None
    assert reason_from(user, entry, user.bash("rm -rf ~"))


def test_the_python_examples(user):
    code = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    result = user.run(hook=[sys.executable, "-c", "\n".join(code)])
    assert (result.stdout, result.stderr) == ("SIGIL_GUARD_REMOTE_HISTORY\n", "")


def test_the_page_of_errors_explains_exactly_the_codes_in_the_table():
    explained = re.findall(r"`(SIGIL_[A-Z_]+)`", (ROOT / "docs/errors.md").read_text())
    assert sorted(explained) == sorted(set(Code) - {Code.DRY_RUN})  # no user ever sees that one


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert page.name == "README.md" or f"docs/{page.name}" in README
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        text = (page.parent / (file or page.name)).read_text()
        headings = re.findall(r"(?m)^#+ (.*)", text.lower())
        anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
        assert anchor in ("", *anchors)
