"""The one table of what credentials look like.

A shape is tried only where one of its hints stands, so ordinary text costs a few substring
searches, and a pattern is compiled only when its hint first turns up. In a pattern, the group
that closes last is the secret part.
"""

from sigil_hook_cli.formats.credentials import values
from sigil_hook_cli.formats.credentials.rows import (
    ALNUM,
    ARGUMENT,
    BARE,
    BASE64,
    OPENING,
    QUOTED,
    SPACE,
    START,
    VALUE,
    WORD,
    Shape,
    argument,
    flag,
    named,
    operand,
    option,
    short,
)

PRIVATE_KEY = "private-key"


def _token(name: str, hints: str, prefix: str, rest: str) -> Shape:
    return Shape(name, hints, f"{START}(?:{prefix})({rest})")


_TOKENS = (
    _token("age", "age-secret-key-", "AGE-SECRET-KEY-1", "[0-9A-Z]{50,}"),
    _token("anthropic", "sk-ant-", r"sk-ant-(?:[a-z]{3,5}\d\d-)?", f"{WORD}{{20,}}"),
    _token("atlassian", "atatt3", "ATATT3", "[A-Za-z0-9_=-]{30,}"),
    _token("aws", "akia,asia,abia", "AKIA|ASIA|ABIA", r"[0-9A-Z]{16}\b"),
    _token("databricks", "dapi", "dapi", "[0-9a-f]{32,}"),
    _token("digitalocean", "dop_v1_,doo_v1_,dor_v1_", "do[por]_v1_", "[0-9a-f]{40,}"),
    _token("docker", "dckr_", "dckr_[po]at_", f"{WORD}{{20,}}"),
    _token("doppler", "dp.pt.,dp.st.", r"dp\.[ps]t\.", r"[A-Za-z0-9_.-]{30,}"),
    _token("github", "ghp_,gho_,ghu_,ghs_,ghr_", "gh[pousr]_", f"{ALNUM}{{20,}}"),
    _token("github", "github_pat_", "github_pat_", r"(?=\w{0,40}[0-9A-Z])\w{22,}"),
    _token("gitlab", "glpat-,gldt-,glrt-,glptt-", "gl[a-z]{2,3}-", r"[\w-]{20,}(?:\.\w+)*"),
    _token("google", "aiza", "AIza", f"{WORD}{{30,}}"),
    _token("google", "ya29.,gocspx-", r"ya29\.|GOCSPX-", r"[A-Za-z0-9_.-]{20,}"),
    _token("grafana", "glsa_,glc_", "glsa_|glc_", r"[\w+/=]{32,}"),
    _token("groq", "gsk_", "gsk_", f"{ALNUM}{{32,}}"),
    _token("hugging-face", "hf_", "hf_", f"{ALNUM}{{30,}}"),
    _token("jwt", "eyj", r"(?<![_-])eyJ", r"[\w-]{8,}+\.[\w-]{2,}+(?:\.[\w-]*+){1,3}"),
    _token("linear", "lin_api_", "lin_api_", f"{ALNUM}{{32,}}"),
    _token("mailgun", "key-", "key-", r"[0-9a-f]{32}\b"),
    _token("notion", "ntn_,secret_", "ntn_|secret_", f"{ALNUM}{{40,}}"),
    _token("npm", "npm_", "npm_", f"{ALNUM}{{30,}}"),
    _token("openai", "sk-", "sk-(?:proj|svcacct|admin|or-v1)-", f"{WORD}{{20,}}"),
    _token("openai", "sk-", "sk-(?!ant-|proj-)", rf"(?={WORD}{{0,16}}{ALNUM}{{20}}){WORD}+"),
    _token("perplexity", "pplx-", "pplx-", f"{ALNUM}{{32,}}"),
    _token("postman", "pmak-", "PMAK-", "[0-9a-f-]{40,}"),
    _token("pypi", "pypi-", "pypi-(?=AgE)", f"{WORD}{{30,}}"),
    _token("replicate", "r8_", "r8_", f"{ALNUM}{{30,}}"),
    _token("rubygems", "rubygems_", "rubygems_", "[0-9a-f]{40,}"),
    _token("sendgrid", "sg.", r"(?<![_-])SG\.", r"[\w-]{16,}+\.[\w-]{16,}"),
    _token("sentry", "sntry", "sntry[su]_", r"[\w+/=]{32,}"),
    _token("shopify", "shpat_,shpss_,shpca_,shppa_", "shp[a-z]{2}_", "[0-9a-fA-F]{32,}"),
    _token("sigil", "sk_sigil_", "sk_sigil_", f"{WORD}+"),
    _token("slack", "xox,xapp-", r"xox[abeprs]-|xapp-", "[A-Za-z0-9-]{10,}"),
    _token("stripe", "sk_live_,sk_test_,rk_live_,rk_test_", "[sr]k_[a-z]{4}_", f"{ALNUM}{{16,}}"),
    _token("stripe", "whsec_", "whsec_", f"{BASE64}{{24,}}"),
    _token("supabase", "sbp_,sb_secret_", "sbp_|sb_secret_", f"{WORD}{{24,}}"),
    _token("tailscale", "tskey-", "tskey-[a-z]{3,8}-", "[A-Za-z0-9-]{20,}"),
    _token("vault", "hvs.,hvb.", r"hv[sb]\.", f"{WORD}{{24,}}"),
    _token("xai", "xai-", "xai-", f"{ALNUM}{{40,}}"),
    Shape("azure", "q~", r"(?<=\d)Q~([\w~.-]{31,34})"),
    Shape("telegram", ":aa", r"(?<=\d{8}):AA([\w-]{30,})"),
    Shape("terraform", ".atlasv1.", r"\.atlasv1\.([\w=-]{40,})"),
    Shape("webhook", "hooks.slack.com/", r"hooks\.slack\.com/[a-z]+/(?:\w+/){2,3}(\w{16,})"),
    Shape("webhook", "/api/webhooks/", r"/api/webhooks/\d{10,}/([\w-]{40,})"),
)

_PASSWORD = r"pass(?:word|wd|phrase)|(?<![a-z])(?<!no-)pass|(?<=[\w;])(?<!old)pwd|(?<=_)pw"
_KINDS_OF_KEY = "api,access,secret,private,account,auth,app,master,signing,encryption,license"
_KEY = f"(?:{_KINDS_OF_KEY.replace(',', '|')})[-_.]?key"
_SECRET = r"token|(?<!--)secret|credentials?"
_NAME = f"(?i:{_PASSWORD}|{_SECRET}|{_KEY})"
_NAME_HINTS = "pass,pw,token,secret,credential,key"
# What reads a credential from its input.
_READER = (
    r"(?:sudo +-k?S|(?:sudo +)?chpasswd|[^\n;&|]{0,200}?"
    r"(?:--(?:pass\w*-stdin|with-token|passphrase-fd)|secrets? (?:put|set|create|versions add)))"
)
_READER_WORDS = "sudo,chpasswd,-stdin,with-token,passphrase-fd,secret"
# These name much else too, as do the names above with more after them, such as API_KEY_PROD.
_MAYBE = (
    r"(?:key|secret|token|pass(?:word)?|auth|salt|sig(?:nature)?|session|(?<=[?&])code|(?<=_)pat"
    r"|(?<=[?&])appid|(?<=sonar\.)login)"
    r"(?![-_]?(?:file|path|dir|name|ar?n|ur[il]|sha|hash|fingerprint|ids?\b))[\w-]{0,24}+"
)
_MAYBE_HINTS = "key,secret,token,pass,auth,salt,sig,session,code=,pat=,appid=,login="
_LINE_END = r"""(?:[\s"',]|\\+[nr]?)++"""
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.:/()-]{1,100}+"
_USER = r"""[^\s:/@"'`;&|<>]{0,200}+"""

_BY_CONTEXT = (
    Shape(
        PRIVATE_KEY,
        "-----begin ",
        rf"-----BEGIN [A-Z0-9 ]{{0,24}}PRIVATE KEY(?: BLOCK)?-----(?:{_LINE_END}{_KEY_HEADER})*+"
        rf"((?:(?:{_LINE_END})?{BASE64}{{16,}}+)*+"
        rf"(?:(?:{_LINE_END}{BASE64}++){{1,2}}(?=(?:{_LINE_END})?-----END))?)",
        lambda _: True,
    ),
    Shape("url", "://", rf"""://{_USER}:((?:[^\s/"'`<>;|]){{1,2000}})@""", values.is_password, "@"),
    Shape("url", "://", r"://([\w.~%-]{16,2000}+):?(?:x-oauth-basic)?@", values.is_random, "@"),
    Shape("header", "bearer", rf"{START}(?i:bearer)(?: +|%20)([\w.~+/=|-]++)", values.is_opaque),
    Shape(
        "header",
        "authorization",
        rf"""(?i:authorization)(?:\\*["']\]?)? *[:=] *{OPENING}(?:[A-Za-z-]{{3,12}} +)?"""
        r"([\w.~+/=:-]++)(?![(\[]| +\w)",
        lambda value: values.is_secret(value) and not values.is_code(value),
    ),
    Shape(
        "header",
        "cookie:",
        r"(?i:cookie): *+[\w.-]++=([\w.%+/=:~-]++(?:; ?[\w.-]++=[\w.%+/=:~-]*+)*+)",
        values.is_secret,
    ),
    *named("pass,pw", _PASSWORD, values.is_password),
    *named("token,secret,credential", _SECRET, values.is_secret),
    *named(_KINDS_OF_KEY, _KEY, values.is_secret, needs="key"),
    *named(_MAYBE_HINTS, _MAYBE, values.is_random),
    flag(_PASSWORD, values.is_password, needs="pass,pw"),
    flag(f"{_SECRET}|{_KEY}", values.is_secret, needs="token,secret,credential,key"),
    flag("key|secret|auth", values.is_random, needs="key,secret,auth"),
    Shape(
        "option",
        "--from-literal",
        rf"--from-literal[= ]{OPENING}[\w.-]++={VALUE}",
        values.is_opaque,
    ),
    Shape("option", "pass:", rf"""(?<=[\s"'])pass:{VALUE}""", values.is_password),
    Shape(
        "option",
        "pass ",
        rf"(?:(?<=-store)|(?<=-key)|(?<=require))pass +{VALUE}",
        values.is_password,
    ),
    # As in `aws configure set aws_secret_access_key VALUE`
    Shape(
        "option",
        "set ",
        rf"\bset (?:-[\w-]++ ){{0,3}}+{OPENING}[\w./:@-]{{0,80}}?{_NAME}{OPENING}{SPACE}{VALUE}",
        values.is_secret,
        needs="pass,token,secret,key",
    ),
    option(
        "curl",
        rf"(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user)(?:{SPACE}|=)?{OPENING}{_USER}:{BARE}",
    ),
    option("curl", rf"(?:-[a-zA-Z]{{0,4}}u|--user){SPACE}{OPENING}([\w-]++):", values.is_random),
    option("curl", rf"(?:-b|--cookie){SPACE}{OPENING}[\w.-]++={BARE}", values.is_secret),
    option("mysql,mariadb,7z", rf"-p{VALUE}"),
    option("mongo,docker login,podman login,az login,oc login,registry login", short("p")),
    option("redis-cli,valkey-cli", short("a")),
    option("sqlcmd,zip,unzip", short("P")),
    option("ldap", short("w")),
    option("gh secret set", rf"(?:-b|--body)(?:{SPACE}|=)?{VALUE}"),
    Shape("option", "sshpass", rf"sshpass{SPACE}{short('p')}", values.is_password),
    Shape(
        "piped",
        "echo ,printf ",
        rf"""(?:echo(?: -n)?|printf ['"]?%s(?:\\n)?['"]?) +{VALUE} *\| *""" + _READER,
        values.is_password,
        needs=_READER_WORDS,
    ),
    Shape(
        "piped",
        _READER_WORDS,
        r"(?:sudo +-k?S|chpasswd|-stdin|with-token|passphrase-fd|secrets? (?:put|set|create))"
        rf"[^\n;&|<]{{0,200}}+<<< *{VALUE}",
        values.is_password,
        needs="<<<",
    ),
    option("twine,security,cf login,helm repo,influx", short("p"), values.is_made_up),
    option("mosquitto_,ipmitool,bcp", short("P")),
    option("security", short("w"), values.is_made_up, needs="-password"),
    option("lftp", rf"-u{SPACE}{OPENING}[\w.@-]++,{BARE}"),
    Shape(
        "operand", "-securestring ", rf"(?i:-securestring (?:-string )?){VALUE}", values.is_password
    ),
    option("ssh-keygen", short("[NP]")),
    option("openssl,nuget push", short("[kK]"), values.is_made_up),
    option("secretsmanager", rf"--secret-string(?:{SPACE}|=){VALUE}"),
    option("put-parameter,secret set", rf"--value(?:{SPACE}|=){VALUE}", values.is_made_up),
    option("redis-cli,valkey-cli", rf"(?i:auth){SPACE}{VALUE}"),
    option("nmcli,mysqladmin", rf"(?:password|wifi-sec\.psk){SPACE}{VALUE}"),
    option("smbclient,rpcclient", rf"(?:-U|--user)[ =]?{OPENING}[^\s%]{{1,99}}+%{BARE}"),
    option("sqlplus,expdp,impdp", rf"{OPENING}\w++/([^\s@/;&|<>'\"]++)", values.is_made_up),
    option("http,xh", rf"(?:-a|--auth)[ =]{OPENING}{_USER}:{BARE}", needs=" -a ,--auth"),
    *map(operand, ("vault login", "cargo login", "add-authtoken")),
    *(operand(command, 1) for command in ("add_user", "change_password", "set --secret")),
    Shape(
        "operand",
        "htpasswd ",
        rf"htpasswd (?=[^\n;&|]{{0,20}}-[a-zA-Z]*b)(?:{ARGUMENT} +){{2,6}}{VALUE}"
        r"(?= *(?:$|[\n;&|>)]))",
        values.is_password,
    ),
    Shape("operand", "pypi-token.", rf"pypi-token\.[\w-]++ +{VALUE}", values.is_secret),
    argument("set_password,check_password,make_password,hashpw,fernet,bcrypt.hash", "0"),
    argument("login,sign,verify,authenticate,basicauth,create_user,create_superuser", "1,2"),
    Shape("argument", "auth=(", rf"auth=\([^,()]{{1,200}}+, ?(?:{QUOTED})", values.is_password),
    # As in getenv("API_KEY", "value") and fill("#password", "value")
    Shape(
        "argument",
        _NAME_HINTS,
        rf"""{_NAME}\]?\\*["'](?:, ?|\)? (?:\|\||\?\?|or) )(?:{QUOTED})\s*[);]""",
        values.is_made_up,
        needs="(",
    ),
    Shape(
        "assigned",
        "env ,#define ",
        rf"(?:ENV|#define) ++\w{{0,80}}?{_NAME} ++{VALUE}",
        values.is_password,
        needs=_NAME_HINTS,
    ),
    # A line of an env file, where a password may hold what would end a word of a command.
    Shape(
        "assigned",
        "password=,pass=,secret=",
        r"(?:PASSWORD|PASS|SECRET)=(\w[^\s\"'`;|<>&(]*+(?:[&(](?!&)[^\s\"'`;|<>&(]*+)++)(?=\r?\n)",
        values.is_made_up,
        needs="<<",
    ),
    Shape("assigned", "_auth=", rf"_AUTH={OPENING}\w++[/:]{BARE}", values.is_made_up),
    Shape(
        "url",
        "%3d",
        r"(?i:(?<=token)|(?<=key)|(?<=secret)|(?<=password))%3[Dd]([\w.~-]++)",
        values.is_made_up,
    ),
    Shape(
        "url",
        ":",
        r"(?<=\w):([^\s:/\"'`<>;|]{1,200})@(?:tcp|unix)\(",
        values.is_password,
        "@tcp(,@unix(",
    ),
    Shape(
        "pgpass",
        ":",
        r":(?:\d{4,5}|\*):[\w*-]++:[\w*-]++:([^\s\"';&|<>]++)",
        values.is_password,
        "pgpass",
    ),
    Shape(
        "sql",
        "password ,identified ",
        rf"(?i:password|identified(?: with \w+)? by) +(?=\\*')(?:{QUOTED})",
        values.is_password,
    ),
    Shape(
        "netrc", "login ", r"login \S{1,200}+\s+password +([^\s\"';&|<>\\]++)", values.is_password
    ),
)

SHAPES = _TOKENS + _BY_CONTEXT
