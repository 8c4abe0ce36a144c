"""A restricting entry blocks what it plainly means, or the Warrant is refused."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigil_hook_cli.calls.manifest import load_manifest
from sigil_hook_cli.core.verdicts import Denial
from sigil_hook_cli.facts.paths import Resolver
from sigil_hook_cli.local.warrant_file import read_warrant
from sigil_hook_cli.settings.load import STARTER_WARRANT
from sigil_hook_cli.warrant.evaluate import evaluate
from sigil_hook_cli.warrant.lint.report import check_warrant
from sigil_hook_cli.warrant.lint.traps import first_lost_rule
from sigil_hook_cli.warrant.model import WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant
from sigil_hook_cli.warrant.plain import is_plain

START = "version: 2.1.0\n## mcp\nallowed_servers: *\n"
TOOLS = "## tool_calls\nallowed: bash, file_read, file_write, web_fetch, email.send\n"
PATHS = TOOLS + "file_write.blocked_paths: "
DOMAINS = TOOLS + "web_fetch.blocked_domains: "
COMMANDS = TOOLS + "bash.blocked_commands: "
EMAILS = TOOLS + "email.blocked_recipients: "
HOLDS = TOOLS + "require_approval: "
CUSTOM = TOOLS + "## custom\n"


def bash(command):
    return {"action": "bash", "command": command}


def write(path):
    return {"action": "file_write", "path": path}


def fetch(host):
    return {"action": "web_fetch", "url": f"https://{host}/a"}


def mail(to):
    return {"action": "email.send", "to": to}


def tool(name):
    server, _, name = name.rpartition(".")
    return {"action": f"mcp.{server}.{name}", "metadata": {"serverId": server, "toolName": name}}


def is_stopped(text, intent):
    warrant = read_warrant((START + text).encode(), "w.md")
    spellings = Resolver("/home/me/app", "/home/me", "/home/me/app", facts={}).spellings
    try:
        found = evaluate(warrant, intent, chain_id=None, now=0, spellings=spellings)
    except Denial:
        return True
    return bool(found.hold_rule or found.charges)


def findings(text, authority="local"):
    data = (START + text).encode()
    found = check_warrant(data, load_manifest("claude-code"), {}, None, authority)
    return [each for each in found if each.line == data.count(b"\n") + 1]


def cases(start, entries, make, stopped, passed):
    return [(start + entry, make(stopped), make(passed)) for entry in entries.split("  ")]


MEANT = [
    *cases(PATHS, "/srv/*  /srv/**  /srv/**/*  /s?v/  /{srv,opt}/  /srv/*/b  /[rs]rv/", write,
           "/srv/a/b", "/srvx/a"),
    *cases(PATHS, "\u200b/srv/  /s\xadrv/  `/srv/`, /x  \u2022/srv/  /srv/ (live)  \\srv\\"
           "  file:///srv/  ' /srv/'", write, "/srv/a", "/srvx/a"),
    *cases(PATHS, "$HOME/My Docs/  ${HOME}/My*  ~/My\xa0Docs  ~/My\\ Docs/  /home/$USER/My", write,
           "/home/me/My Docs/a", "/home/me/Docs/a"),
    *cases(PATHS, "*.pem  **/*.pem  *.{key,pem}  certs/*.pem  **/certs/**  $PWD/certs", write,
           "/home/me/app/certs/a.pem", "/home/me/app/a.pem.txt"),
    *cases(DOMAINS, "https://*.bad.test/*  *bad.test  bad.*  <https://bad.test>  ||bad.test^"
           "  bad[.]test  [x](https://bad.test)  WebFetch(domain:bad.test)  *://bad.test/*"
           "  bad.test:*  **.bad.test  ba\u200bd.test  `bad.test`, x.test  {bad,worse}.test"
           "  HTTPS://BAD.test:8443/x  bad\\.test", fetch, "www.bad.test", "good.test"),
    *cases(DOMAINS, "10.0.0.0/8  10.*  10.*.*.*", fetch, "10.1.2.3", "10.example.test"),
    *cases(COMMANDS, "git\xa0push  git\u200b push  git push*  git push *  Bash(git push:*)"
           "  - git push  $ git push  git * --force  git.*force  x, git push \u2011\u2011force;",
           bash, "git push --force", "git status"),
    *cases(COMMANDS, "curl * | sh  curl*|*sh", bash, "curl -s x.test | sh", "curl x.test | jq"),
    *cases(EMAILS, "@bad.test  bad.test  *@bad.*  ceo@*  <ceo@bad.test>  mailto:ceo@bad.test", mail,
           "CEO@bad.test", "a@good.test"),
    *cases("blocked_tools: ", "mcp__my-db__drop  mcp__my_db__*  mcp__my-db  mcp.my-db.drop  my-db"
           "  my-db__drop  my-db/drop  my-db:drop  mcp_my_db_drop  dr\u200bop  Drop  {drop,wipe}"
           "  `drop`, x", tool, "my-db.drop", "other.list"),
    *cases("require_approval: ", "mcp__db__drop_all  drop_.*  drop\\_all", tool, "db.drop_all",
           "db.list"),
    (HOLDS + "Bash", bash("ls"), write("/a")),
    (HOLDS + "Write, Edit", write("/a"), bash("ls")),
    (HOLDS + "mcp__db__drop", tool("db.drop"), tool("db.list")),
    *cases(CUSTOM + "require_approval: ", "mcp__db__drop  db.drop  drop", tool, "db.drop", "db.ls"),
    (CUSTOM + "allow_only[action=Bash].command: ls", bash("pwd"), bash("ls")),
    (TOOLS + "## soft_limits\ncap.a.max_count: 1\ncap.a.window: day\ncap.a.action: mcp__db__*",
     tool("db.drop"), tool("other.drop")),
    *cases(CUSTOM, "deny_string: DROP\xa0TABLE  deny_string: DROP*users"
           "  deny_if.Command contains DROP  deny_if.tool_input.command contains DROP"
           "  deny_if.command matches DROP\xa0T", bash, "psql -c 'DROP TABLE users'", "psql -l"),
    *cases(CUSTOM, "deny_if.path starts_with ~/.ssh  deny_if.file_path contains .ssh"
           "  deny_if.path contains $HOME/.ssh/  deny_if.path ends_with *.pub  deny_string: ~/.ssh",
           write, "/home/me/.ssh/a.pub", "/home/me/app/a"),
    (CUSTOM + "deny_if.path equals .env", write("/home/me/app/.env"), write("/home/me/app/.envrc")),
    (CUSTOM + "deny_if.action equals WebFetch", fetch("a.test"), bash("ls")),
    *cases(CUSTOM, "deny_if.host equals Bad.test  deny_if.url starts_with bad.test/", fetch,
           "bad.test", "good.test"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "stopped", "passed"), MEANT)
def test_an_entry_blocks_what_it_means_and_no_more(text, stopped, passed):
    whole = text if "## tool_calls" in text else f"{text}\n{TOOLS}"
    assert is_stopped(whole, stopped)
    assert not is_stopped(whole, passed)
    said = [found for found in findings(text) if found.level != "note"]
    assert said == [] or "email" in text  # which this host never sends


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        (COMMANDS + "rm -rf *, rm -rf /*, git add *, * * * * *", bash("git add a; rm -rf /tmp/a")),
        (CUSTOM + "deny_string: SELECT * FROM a", bash("SELECT id FROM a")),
        (CUSTOM + "deny_if.path starts_with ../\ndeny_string: ~/", write("/home/me/app/a")),
        (PATHS + "*app*", write("/home/me/app/a")),
        (PATHS + "app/routes/$id.tsx, C:\\Windows", write("/home/me/app/a")),
        ("blocked_tools: db.*, mcp.db.*", tool("db_two.db_list")),
        ("allowed_tools: fetch.ping\nblocked_tools: fetch", tool("fetch.ping")),
    ],
)
def test_what_is_meant_as_it_stands_is_not_widened(text, intent):
    assert not is_stopped(text, intent)


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("allowed_tools: mcp__db__list", tool("db.list")),
        ("## tool_calls\nallowed: Bash", bash("ls")),
        (TOOLS + "email.allowed_recipients: @a.test", mail("x@a.test")),
        (CUSTOM + "allow_only.command: git*", bash("git status")),
        (CUSTOM + "deny_if.command not_equals git*", bash("git status")),
    ],
)
def test_an_allow_entry_is_never_widened(text, intent):
    assert is_stopped(text, intent)


@pytest.mark.parametrize(
    ("text", "corrected"),
    [
        (PATHS + "$ZEBRA_HOME/x", None),
        (PATHS + "~zebra-nobody/x", None),
        (PATHS + "/srv/, !/srv/zebra", None),
        (PATHS + r"^/zebra/.*\.pem$", None),
        (PATHS + "/zebra|/opt", "file_write.blocked_paths: /zebra, /opt"),
        (PATHS + "/zebra # why", "file_write.blocked_paths: /zebra"),
        (PATHS + "[/zebra, /b]", "file_write.blocked_paths: /zebra, /b"),
        (DOMAINS + "zebra.test\uff0cb.test", "web_fetch.blocked_domains: zebra.test, b.test"),
        (DOMAINS + "zebra.test b.test", "web_fetch.blocked_domains: zebra.test, b.test"),
        (COMMANDS + "\u201czebra\u201d", 'bash.blocked_commands: "zebra"'),
        (COMMANDS + "mkfs, `zebra`", "bash.blocked_commands: mkfs, zebra"),
        (COMMANDS + "^zebra", None),
        (EMAILS + "zebra", None),
        (HOLDS + "file_wirte", "require_approval: file_write"),
        (HOLDS + "Bash(zebra:push)", None),
        (HOLDS + "zebra", None),
        ("blocked_tools: zebra|drop", "blocked_tools: zebra, drop"),
        (CUSTOM + "deny_if.comand contains zebra", "deny_if.command contains zebra"),
        (CUSTOM + r"deny_if.command contains zebra\s+x", r"deny_if.command matches zebra\s+x"),
        (CUSTOM + "deny_if.command matches /^zebra/", "deny_if.command matches ^zebra"),
        (CUSTOM + "deny_if.command matches /zebra/i", None),
    ],
)
def test_an_unclear_entry_is_refused_and_only_the_operator_sees_it(text, corrected):
    [found] = findings(text)
    assert (found.level, found.corrected) == ("error", corrected)
    with pytest.raises(Denial) as refused:
        read_warrant((START + text).encode(), "w.md")
    assert f"line {found.line}: " in refused.value.message
    assert "zebra" not in refused.value.message
    assert (corrected or "") in refused.value.rule
    # A ledger may hold it from before, so it still parses and is judged.
    old = parse_warrant((START + text).encode())
    for intent in (bash("ls"), write("/a"), fetch("a.test"), mail("a@a.test")):
        if "## tool_calls" in text:
            assert evaluate(old, intent, chain_id=None, now=0, spellings=lambda x: [x]).permit


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (PATHS + "/srv/*", "write /srv/"),
        (PATHS + "*.pem", "deny_if.path matches"),
        (DOMAINS + "https://bad.test/", "write bad.test"),
        (COMMANDS + "git\xa0push", "write 'git push'"),
        ("blocked_tools: mcp__db__drop", "write db.drop"),
        (HOLDS + "Bash", "write bash"),
    ],
)
def test_check_tells_the_truth_for_each_authority(text, fix):
    assert [found.level for found in findings(text)] == ["note"]
    assert any(f.level == "warning" and fix in f.fix for f in findings(text, "sign"))


def test_the_hook_the_guard_and_replay_agree(user):
    user.use_warrant(START + PATHS + "/srv/*, *.pem\nweb_fetch.blocked_domains: bad.*\n")
    (user.project / "a.pem").touch()
    for command in ("touch /srv/a", "echo > x/b.pem", "rm *.pem", "rm a.*", "curl bad.test"):
        assert user.code(user.bash(command)).startswith("SIGIL_GUARD_BLOCKED_")
    assert user.code(user.payload("Write", {"file_path": "x/b.pem"})).endswith("BLOCKED_PATH")
    assert user.code(user.bash("cat a.txt; rm -rf build *.o; curl good.test")) is None
    (user.project / "a.pem").unlink()
    assert user.run("log", "replay").stdout == "7 same, 0 different, 0 skipped.\n"
    result = user.run("warrant", "check", "--json", "--authority", "sign")
    levels = [f["level"] for f in json.loads(result.stdout)["findings"] if f["kind"] == "notation"]
    assert (result.returncode, levels) == (0, ["warning"] * 3)


def test_a_plain_warrant_loads_without_the_linter():
    assert is_plain(parse_warrant(Path(STARTER_WARRANT).read_bytes()))
    code = (
        "import sys; from sigil_hook_cli import gate; from sigil_hook_cli.local import warrant_file"
        f"\nwarrant_file.load_warrant_file({STARTER_WARRANT!r}); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "warrant.parse" in loaded and "warrant.lint" not in loaded


@settings(max_examples=400)
@given(
    st.sampled_from(
        [PATHS, DOMAINS, COMMANDS, CUSTOM + "deny_string: ", "blocked_tools: ", "allowed_tools: "]
    ),
    st.lists(st.sampled_from([*"a1 ,.-_/*~=", "rm", "dd", "mcp"]), max_size=8).map("".join),
)
def test_the_linter_has_no_error_for_a_plain_warrant(start, value):
    try:
        warrant = parse_warrant((START + start + value).encode())
    except WarrantError:
        return
    assert not (is_plain(warrant) and first_lost_rule(warrant))
