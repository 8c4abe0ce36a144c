"""Globs in `protect`, `secret` and `permit`, on real files."""

import json
import shutil

import pytest

from sigil_hook_cli.facts import listing

PROTECTED = "SIGIL_GUARD_PROTECTED_PATH"
SELF = "SIGIL_GUARD_SELF_PROTECTION"
FILES = """project/certs/a.pem project/config/app.key project/src/a.py project/build/a.o
project/x/secrets/token project/node_modules/p/test.pem work/one/prod.env work/two/dev.env"""


def configure(user, off=("secrets", "deletion"), **lists):
    lines = [f"{key} = {json.dumps(value)}" for key, value in {"off": off, **lists}.items()]
    user.configure('authority = "local"\n[guard]\n' + "\n".join(lines))
    for name in FILES.split():
        (user.home / name).parent.mkdir(parents=True, exist_ok=True)
        (user.home / name).touch()


def wrong(user, code, commands):
    return [each for each in commands.split(" ;; ") if user.code(user.bash(each)) != code]


@pytest.mark.parametrize(
    ("entry", "denied", "allowed"),
    [
        (
            "*.pem",
            "cat new.PEM ;; cat /opt/.a.pem ;; cat *.pem ;; cat certs/* ;; cat */a.*"
            " ;; rm -rf certs ;; grep -r x certs ;; mv certs c ;; tar czf /tmp/a.tgz ."
            " ;; cat $D/a.pem"
            " ;; find . -name '*.pem' -delete ;; find certs -type f -delete ;; rg x -g '*.pem'"
            " ;; python3 -c \"open('a.pem').read()\""
            " ;; node -e \"require('fs').rmSync('certs', {recursive: true})\"",
            "rm -rf build node_modules gone ;; cat src/* ;; grep -r x . ;; grep -r x src"
            " ;; rm certs/*.o ;; find . -name '*.pyc' -delete ;; cat a.pem.txt ;; touch certs/b"
            " ;; grep -r x --include='*.py' . ;; cp -r src/. . ;; cat $F ;; chmod +x src/a.py"
            " ;; ls certs",
        ),
        (
            "~/work/*/prod.env",
            "cat ~/work/new/prod.env ;; rm -rf ~/work ;; rm -rf ~/work/one ;; cat ~/work/*/*.env"
            " ;; cd ~/work/one && cat * ;; grep -r x ~/work ;; find ~/work -name '*.env' -delete",
            "cat ~/work/prod.env ~/work/a/b/prod.env ;; rm -rf ~/work/two ;; cat ~/work/two/*",
        ),
        (
            "**/secrets/**",
            "cat x/secrets/token ;; cat /opt/secrets/a/b ;; rm -rf x ;; rm -rf y/secrets"
            " ;; cat x/*/token ;; cat x/secrets/*",
            "cat secrets.md bin/secrets ;; rm -rf build ;; find . -name '*.pyc' -delete",
        ),
        (
            "config/*.key",
            "cat config/b.key ;; cd config && cat app.key ;; rm -rf config ;; rm -rf c*"
            " ;; find config -name '*.key' -delete",
            "cat a.key src/config/a.key config/x/a.key config/a.yml ;; rm -rf build/*",
        ),
        ("~/k?y[ab].{txt,md}", "cat ~/keya.md ;; cat ~/kxyb.txt", "cat ~/keyc.md ~/kya.md"),
        ("*proj*", "cat src/project.txt", "cat src/a.py ;; rm -rf build"),
        ("token", "cat x/secrets/token", "cat tokens"),
        ("~/[id]/*.txt", "cat ~/'[id]'/a.txt", "cat ~/id/a.txt"),
        ("~/a[1]*", "cat ~/'a[1]*'/b", "cat ~/a2"),
    ],
)
def test_a_glob_guards_its_matches_and_what_holds_them(user, entry, denied, allowed):
    configure(user, secret=[entry])
    assert wrong(user, PROTECTED, denied) == []
    assert wrong(user, None, allowed) == []


def test_file_tools(user):
    configure(user, protect=["*.key"], secret=["*.pem"])
    for tool, fields, code in [
        ("Read", {"file_path": "config/app.key"}, None),
        ("Write", {"file_path": "new.key"}, PROTECTED),
        ("Read", {"file_path": "certs/a.pem"}, PROTECTED),
        ("Grep", {"pattern": "x", "path": "certs"}, PROTECTED),
        ("Grep", {"pattern": "x", "glob": "*.{py,pem}"}, PROTECTED),
        ("Grep", {"pattern": "x", "glob": "*.py"}, None),
    ]:
        assert user.code(user.payload(tool, fields)) == code, fields


def test_symlinks_on_either_side(user):
    configure(user, secret=["~/work/*/prod.env", "*.pem"])
    (user.home / "data").mkdir()
    (user.home / "work/three").symlink_to(user.home / "data")
    (user.project / "src/notes").symlink_to(user.project / "certs/a.pem")
    (user.project / "w").symlink_to(user.home / "work/one")
    denied = "cat ~/data/prod.env ;; cat src/notes ;; cat src/* ;; cat w/prod.env ;; grep -r x w/"
    assert wrong(user, PROTECTED, denied) == []
    assert wrong(user, None, "rm src/notes ;; rm -rf src w ;; cat ~/data/dev.env") == []


def test_permit_covers_only_what_is_certainly_inside(user):
    (user.home / "[ab]").mkdir()
    (user.home / "work/link").mkdir(parents=True)
    (user.home / "work/link/cache").symlink_to(user.home / "Documents")
    configure(
        user, off=[], permit=["~/work/*/cache", "~/log?/*.log", "~/[ab]", "*proj*", "t/*.pem"]
    )
    allowed = (
        "rm -rf ~/work/a/cache ;; rm -rf ~/work/*/cache/* ;; rm ~/logs/a*.log ;; rm -rf ~/'[ab]'"
        " ;; find ~/work/a/cache -delete ;; cat t/a.pem"
    )
    assert wrong(user, None, allowed) == []
    denied = (
        "rm -rf ~/work/a ;; rm -rf ~/work/a/* ;; rm -rf ~/work/a/cache* ;; rm ~/log*/a.log"
        " ;; rm -rf ~/work/a/cache/../src ;; rm -rf ~/work/$X/cache ;; rm -rf ~/work/**/cache"
        " ;; rm -rf ~/work/link/cache/a ;; rm -rf ~/work/a/CACHE ;; rm -rf ~/a ;; rm -rf ~/project"
    )
    assert wrong(user, "SIGIL_GUARD_DELETE", denied) == []


def test_a_verdict_is_replayed_without_the_disk(user):
    configure(user, protect=["*.pem", "~/work/*/prod.env"])
    codes = [user.code(user.bash(f"rm -rf {x}")) for x in ("certs", "build", "~/work/two")]
    assert codes == [PROTECTED, None, None]
    shutil.rmtree(user.project / "certs")
    (user.project / "build/b.pem").touch()
    assert user.run("log", "replay").stdout == "3 same, 0 different, 0 skipped.\n"


def test_another_machines_folders_are_not_listed_here(user):
    configure(user, protect=["*.pem", "/opt/*/prod.env"])
    for command, code in [("rm -rf certs", None), ("rm -rf /opt/a", PROTECTED)]:
        assert user.code(user.payload("mcp__workspace__bash", {"command": command})) == code


def test_a_folder_too_large_to_search_is_held(user, monkeypatch):
    configure(user, protect=["*.pem"])
    monkeypatch.setattr(listing, "MAX_ENTRIES", 0)
    assert user.code(user.bash("rm -rf build")) == PROTECTED


@pytest.mark.parametrize(
    "entry",
    [
        *("$HOME/My Docs", "${HOME}/My Docs/", " ~/My Docs ", "~/My\xa0Docs", "\u200b~/My Docs"),
        *("~/My\\ Docs", "~\\My Docs", "'~/My Docs'", "%USERPROFILE%\\My Docs\\*"),
    ],
)
def test_an_entry_works_as_it_is_meant(user, entry):
    configure(user, secret=[entry])
    assert user.code(user.bash("cat ~/'My Docs'/a")) == PROTECTED
    assert user.code(user.bash("cat ~/Docs/a")) is None


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("[guard]\nprotect = ['']", "fill it in"),
        ("[guard]\npermit = ['$XDG_CACHE_HOME/a']", "write the folder out"),
        ("[guard]\nsecret = ['~nobody-at-all/a']", "write ~/nobody-at-all/a"),
        ("[guard]\nsecret = ['!a.pem']", "no exception"),
        ("[guard]\nsecret = ['~/a, ~/b']", "an entry of its own"),
        ("[guard]\nsecret = ['C:\\keys']", "drive letters"),
        ("[guard]\nsecret = ['.*\\.pem$']", "write a glob"),
        ("[guard]\nsecret = ['a/*/../b']", "name the folder"),
        ("[guard]\nsecret = ['{1..99}{1..99}']", "256 alternatives"),
        ("[guard]\noff = ['secret']", "it may name"),
        ("[tools]\n'mcp__box__*' = 'shell'", "exact name"),
        ("[tools]\n'Deploy\xa0' = 'governed'", 'write "Deploy"'),
        ("[results]\ncovered_tools = ['fetch.*']", "exact name"),
    ],
)
def test_an_entry_that_can_never_match_is_refused_with_the_fix(user, text, fix):
    user.configure(f'authority = "local"\n{text}')
    denial = user.decide(user.bash("ls")).outcome
    assert denial.code == "SIGIL_CONFIG_INVALID" and fix in denial.message


def test_self_protection_covers_files_whose_names_vary(user):
    temp = user.home.parent / "temp"
    temp.mkdir()
    (temp / "hermes-snap-1.sh").touch()
    env = {"TMPDIR": str(temp), "CODEX_HOME": str(user.home / "cx")}
    for command, code in [
        ("echo a > ~/.codex/fast.config.toml", SELF),
        ("cp a ~/cx/fast.config.toml", SELF),
        ("echo a >> /tmp/hermes-snap-ab12.sh", SELF),
        ("sed -i s/a/b/ $TMPDIR/*.sh", SELF),
        ("cat ~/.codex/a.config.toml; touch ~/.codex/a.md a.config.toml /tmp/a.sh", None),
        ("rm -rf $TMPDIR/*", None),
    ]:
        assert user.code(user.bash(command), env=env) == code, command
