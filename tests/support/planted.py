"""Made-up credentials, each in a command as an agent would type it."""

import random
import string
from typing import NamedTuple

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_uppercase + "234567",
    "h": "0123456789abcdef",
    "b": string.ascii_letters + string.digits + "+/",
    "w": string.ascii_letters + string.digits + "-_",
}
KEY = "cat > key.txt <<'EOF'\n-----BEGIN {0}-----\n{1}@@\n-----END {0}-----\nEOF"

# The command, with @@ for the secret part, and that part's alphabet and length.
TOKENS = [
    ("export GITHUB_TOKEN=ghp_@@", "a36"),
    ("echo github_pat_11@@ > t.txt", "a80"),
    ("deploy ghs_@@", "a36"),
    ("deploy glpat-@@", "w20"),
    ("aws configure set aws_access_key_id AKIA@@", "u16"),
    ("deploy ASIA@@", "u16"),
    ("deploy sk-ant-api03-@@", "w93"),
    ("deploy sk-proj-@@", "w120"),
    ("deploy sk-@@", "a48"),
    ("deploy sk_sigil_@@", "w32"),
    ("deploy sk_live_@@", "a24"),
    ("deploy whsec_@@", "a32"),
    ("deploy xoxb-1234-5678-@@", "a24"),
    ("curl -d x https://hooks.slack.com/services/T0AB/B0CD/@@", "a24"),
    ("curl https://discord.com/api/webhooks/123456789012345678/@@", "w68"),
    ("curl https://api.telegram.org/bot123456789:AA@@/getMe", "w33"),
    ("deploy AIza@@", "w35"),
    ("deploy ya29.@@", "w60"),
    ("deploy hf_@@", "a34"),
    ("deploy npm_@@", "a36"),
    ("twine upload -u __token__ -p pypi-AgE@@ x.whl", "w90"),
    ("deploy dckr_pat_@@", "w27"),
    ("deploy dop_v1_@@", "h64"),
    ("deploy hvs.@@", "w40"),
    ("deploy SG.@@.@@", "w22"),
    ("deploy eyJhbGciOiJIUzI1NiJ9.eyJ@@.@@", "w43"),
    ("printf 'one\\nghp_@@\\n'", "a36"),
]
BY_PLACE = [
    ('curl -H "Authorization: Bearer @@" https://example.com', "a32"),
    ("curl -H 'Authorization: Basic @@==' https://example.com", "b22"),
    ("curl -H 'authorization: @@' https://example.com", "h32"),
    ('curl -H "X-Api-Key: @@" https://example.com', "h32"),
    ("curl -H 'PRIVATE-TOKEN:@@' https://example.com", "a20"),
    ("curl -H 'Cookie: theme=dark; sid=@@' https://example.com", "a26"),
    ('curl -s -H "Accept: a; b" \\\n  -u admin:@@ https://example.com', "a10"),
    ("curl 'https://example.com/v1?q=x&api_key=@@&page=2'", "h32"),
    ("curl 'https://example.com/blob?sv=2024&sig=@@%3D'", "a43"),
    ("""curl -d '{"user": "a", "password": "@@"}' https://example.com""", "a12"),
    ('curl -d "{\\"client_secret\\":\\"@@\\"}" https://example.com', "w30"),
    ("psql postgres://app:@@@db.example.com/shop -c 'select 1'", "a12"),
    ("redis-cli -u redis://:@@@cache:6379 ping", "a16"),
    ("git clone https://@@@git.example.com/a/b.git", "h40"),
    ("PGPASSWORD=@@ psql -h db -c 'select 1'", "a10"),
    ("export DB_PASS='@@!$%^ @@'", "a8"),
    ("docker run -e MYSQL_ROOT_PASSWORD=@@ mysql", "a12"),
    ("export AWS_SECRET_ACCESS_KEY=A@@", "b39"),
    ("aws configure set aws_secret_access_key A@@", "b39"),
    ("export SECRET_KEY_BASE=@@", "h64"),
    ("export DATADOG_KEY=@@", "h32"),
    ("npm config set //npm.example.com/:_authToken @@", "h32"),
    ("deploy --password=@@", "a12"),
    ("deploy --db-password @@ --verbose", "a12"),
    ('deploy --api-key "@@"', "h32"),
    ("mysql -u root -p@@ shop -e 'select 1'", "a12"),
    ("redis-cli -h cache -a @@ ping", "a12"),
    ("sshpass -p '@@' ssh host uptime", "a12"),
    ("docker login -u me -p @@ example.com", "a12"),
    ("echo @@ | docker login -u me --password-stdin", "a12"),
    ("echo '@@' | sudo -S true", "a12"),
    ("openssl pkcs12 -export -passout pass:@@", "a12"),
    ("kubectl create secret generic db --from-literal=url=x1@@", "a12"),
    ("gh secret set DEPLOY --body x1@@", "a20"),
    ("""psql -c "ALTER USER app WITH PASSWORD '@@'" """, "a12"),
    ("deploy 'Server=db;Uid=app;Pwd=@@;'", "a12"),
    ("deploy 'AccountName=a;AccountKey=A@@==;'", "b85"),
    ("cat > app.yml <<EOF\ndb:\n  password: x1@@\nEOF", "a12"),
    ("cat > aws.ini <<EOF\n[default]\naws_secret_access_key = A@@\nEOF", "b39"),
    ("cat > m.xml <<EOF\n<password>@@</password>\nEOF", "a12"),
    ("echo 'machine example.com login me password @@' > rc.txt", "a12"),
    ("""python3 -c 'import a; a.connect(user="me", password="@@")'""", "a12"),
    ("""node -e "connect({apiKey: '@@'})" """, "h32"),
    (KEY.format("OPENSSH PRIVATE KEY", "@@\n" * 3), "b70"),
    (KEY.format("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n"), "b64"),
    (KEY.format("ENCRYPTED PRIVATE KEY", "@@\n"), "b64"),
    (KEY.format("PGP PRIVATE KEY BLOCK", "\n@@\n"), "b64"),
    ("printf -- '-----BEGIN PRIVATE KEY-----\\n@@\\n@@\\n-----END PRIVATE KEY-----\\n'", "b64"),
]


class Planted(NamedTuple):
    command: str
    secret: str

    def is_in(self, text):
        """Tell whether a piece of the secret stands in the text. A digest may match a short one."""
        size = 12 if len(self.secret) > 20 else 8
        return any(self.secret[i : i + size] in text for i in range(len(self.secret) - size + 1))


def planted(seed=0, table=TOKENS + BY_PLACE):
    chance = random.Random(seed)
    for command, kind in table:
        middle = chance.choices(ALPHABETS[kind[0]], k=int(kind[1:]) - 3)
        secret = "".join(["A" if kind[0] == "u" else "a", *middle, "7", chance.choice("23456")])
        yield Planted(command.replace("@@", secret), secret)
