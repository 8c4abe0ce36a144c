import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigil_hook_cli.formats.credentials.masking import Masker, mask
from sigil_hook_cli.formats.credentials.shapes import SHAPES
from tests.support.guarded import decide, rules_for
from tests.support.planted import planted
from tests.support.user import ROOT

TABLES = sorted((ROOT / "tests/guard/commands").glob("*.txt"))
COMMANDS = [
    line.partition(" ")[2].replace("⏎", "\n")
    for table in TABLES
    for line in table.read_text().splitlines()
    if line and not line.startswith("#")
]
# Where a credential would stand, with room for what is none.
TRAPS = [
    "PASSWORD={word}; $PASSWORD {rest}",
    "export API_TOKEN='{command}'; eval \"$API_TOKEN\"",
    "DB_PASSWORD={word}; rm -rf ~/$DB_PASSWORD",
    "echo 'password=';{command};echo ''",
    'echo "token: "\n{command}\necho "done"',
    'echo password="$({command})"',
    "echo password=x1y2z3`{command}`",
    "rm -rf -- --password {word}",
    "# -----BEGIN PRIVATE KEY-----\n{command}\n# -----END PRIVATE KEY-----",
    'PASSWORD=abc123; [ "$PASSWORD" = abc123 ] && {command}',
    "deploy --password abc123>{word}",
]
WORDS = ["Documents", "crontab", "shutdown", "project", ".ssh", "mkfs.ext4", ".env", "src"]


def masked_by_the_gate(command):
    return decide("Bash", {"command": command}).call.parts[0].intent["command"]


def syntax_of(command):
    """All but the characters that are only ever a part of a word."""
    return re.sub(r"[^\x00-\x7f]|[\w@%^+/:.-]", "w", command)


@pytest.mark.parametrize("seed", range(20))
def test_every_shape_is_masked_and_nothing_else_changes(seed):
    for each in planted(seed):
        masked = mask(each.command)
        assert not each.is_in(masked), masked
        assert syntax_of(masked) == syntax_of(each.command)
        assert mask(masked) == masked


def test_a_token_keeps_its_prefix_and_its_length():
    token, zeros = "ghp_" + "aB3" * 12, "ghp_" + "0" * 36
    for text in ("{}", "TOKEN={}", "-H 'Authorization: Bearer {}'", "https://me:{}@example.com"):
        assert mask(text.format(token)) == text.format(zeros)
    assert mask("postgres://app:s3cret@db/shop") == "postgres://app:000000@db/shop"


@pytest.mark.parametrize(
    "text",
    [
        'curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" https://example.com',
        'export PASSWORD="${PASSWORD:-}" TOKEN=$(gh auth token) API_KEY=`cat key`',
        "docker run -u 1000:1000 -p 8080:80 -e PASSWORD_FILE=/run/secrets/db app",
        "mysql -u root -p shop && mkdir -p build && cp -a src dist && zip -r a.zip src",
        "git checkout 3f786850e387550fdab836ed7e6dc881de23001b && cd $OLDPWD",
        "pip install scikit-learn sk-video task-runner-with-a-very-long-name",
        "deploy --max-tokens 4096 --key certs/server.key --secret db-password --no-password x.sql",
        "def login(user: str, password: str) -> Token:\n    token = get_token(password)",
        "connect(password=password, token=self.token, api_key=os.environ['KEY'])",
        "grep -rn 'password' src && echo 'Enter password: ' && echo 'done'",
        "git commit -m 'Refuse a bearer token that has expired'",
        "ssh git@example.com:22 && open http://localhost:3000/@me",
        "tests_passed=true bypass=proxy compass=north sort_key=created_at",
        "transfer --token 0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48",
        "https://example.com/?api_key=WITHHELD",
    ],
)
def test_what_is_no_credential_stays(text):
    assert mask(text) == text


@settings(max_examples=400)
@given(
    st.sampled_from(COMMANDS),
    st.sampled_from(list(planted())),
    st.sampled_from(["\n", "; ", " && ", " | "]),
)
def test_masking_changes_no_verdict_and_no_syntax(command, secret, between):
    text = command + between + secret.command
    masked = masked_by_the_gate(text)
    assert rules_for(masked) == rules_for(text)
    assert syntax_of(masked) == syntax_of(text)
    assert not secret.is_in(masked)


@settings(max_examples=400)
@given(st.sampled_from(TRAPS), st.sampled_from(COMMANDS), st.sampled_from(WORDS))
def test_masking_hides_no_command(trap, command, word):
    text = trap.format(command=command, word=word, rest="-r /dev/sda")
    masked = masked_by_the_gate(text)
    assert rules_for(masked) == rules_for(text)
    assert syntax_of(masked) == syntax_of(text)


def test_only_the_value_that_is_a_command_is_spared():
    masked = masked_by_the_gate("PASSWORD=reboot TOKEN=abc123abc123; $PASSWORD")
    assert masked == "PASSWORD=reboot TOKEN=000000000000; $PASSWORD"


def test_a_message_that_quotes_a_part_of_a_secret():
    masker = Masker()
    masker.text("TOKEN=abcdef123456")
    assert masker.quotation('"?t=abcdef123456", "?t=abcdef12..."') == (
        '"?t=000000000000", "?t=00000000..."'
    )


def test_every_pattern_has_a_secret_part():
    assert all(re.compile(shape.pattern).groups for shape in SHAPES)


@pytest.mark.parametrize("line", (ROOT / "tests/credentials/typed.txt").read_text().splitlines())
def test_a_credential_known_by_its_program_or_its_code(line):
    text = line.replace("§", "Wq7zKv93xTm4Rb8Lp2Zc").replace("⏎", "\n")
    masked = masked_by_the_gate(text)
    assert "Kv93" not in masked
    assert syntax_of(masked) == syntax_of(text)


def test_a_credential_is_masked_where_it_stands_again():
    assert "hunter" not in masked_by_the_gate("PASSWORD=hunter2abc ./setup && ./check hunter2abc")


def test_a_test_id_is_no_assignment():
    assert mask("pytest a.py::TestToken::test_refresh") == "pytest a.py::TestToken::test_refresh"


def test_decoys_hide_no_command():
    decoys = "".join(f"PASSWORD=decoy{n}x; " for n in range(200))
    masked = masked_by_the_gate(decoys + "PASSWORD=reboot; $PASSWORD")
    assert "=reboot" in masked and "decoy" not in masked
