"""The one table of what credentials look like.

A shape is tried only where one of its hints stands, so ordinary text costs a few substring
searches, and a pattern is compiled only when its hint first turns up. In a pattern, the group
that closes last is the secret part.
"""

from collections.abc import Callable
from typing import NamedTuple

from sigil_hook_cli.formats.credentials import values

PRIVATE_KEY = "private-key"


class Shape(NamedTuple):
    name: str
    hints: str  # in lower case, separated by commas
    pattern: str  # matched at the place of a hint
    # A token names itself by its prefix, and needs no test. Anything else is known only by what
    # stands before it, and this says whether the value is a credential.
    test: Callable[[str], bool] | None = None
    needs: str = ""  # for a common hint: words of which the text must also have one


_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_ALNUM, _WORD, _BASE64 = "[A-Za-z0-9]", "[A-Za-z0-9_-]", "[A-Za-z0-9+/=]"


def _token(name: str, hints: str, prefix: str, rest: str) -> Shape:
    return Shape(name, hints, f"{_START}(?:{prefix})({rest})")


_TOKENS = (
    _token("age", "age-secret-key-", "AGE-SECRET-KEY-1", "[0-9A-Z]{50,}"),
    _token("anthropic", "sk-ant-", r"sk-ant-(?:[a-z]{3,5}\d\d-)?", f"{_WORD}{{20,}}"),
    _token("atlassian", "atatt3", "ATATT3", "[A-Za-z0-9_=-]{30,}"),
    _token("aws", "akia,asia,abia", "AKIA|ASIA|ABIA", r"[0-9A-Z]{16}\b"),
    _token("databricks", "dapi", "dapi", "[0-9a-f]{32,}"),
    _token("digitalocean", "dop_v1_,doo_v1_,dor_v1_", "do[por]_v1_", "[0-9a-f]{40,}"),
    _token("docker", "dckr_", "dckr_[po]at_", f"{_WORD}{{20,}}"),
    _token("doppler", "dp.pt.,dp.st.", r"dp\.[ps]t\.", r"[A-Za-z0-9_.-]{30,}"),
    _token("github", "ghp_,gho_,ghu_,ghs_,ghr_", "gh[pousr]_", f"{_ALNUM}{{20,}}"),
    _token("github", "github_pat_", "github_pat_", r"(?=\w{0,40}[0-9A-Z])\w{22,}"),
    _token("gitlab", "glpat-,gldt-,glrt-,glptt-", "gl[a-z]{2,3}-", r"[\w-]{20,}(?:\.\w+)*"),
    _token("google", "aiza", "AIza", f"{_WORD}{{30,}}"),
    _token("google", "ya29.,gocspx-", r"ya29\.|GOCSPX-", r"[A-Za-z0-9_.-]{20,}"),
    _token("grafana", "glsa_,glc_", "glsa_|glc_", r"[\w+/=]{32,}"),
    _token("groq", "gsk_", "gsk_", f"{_ALNUM}{{32,}}"),
    _token("hugging-face", "hf_", "hf_", f"{_ALNUM}{{30,}}"),
    _token("jwt", "eyj", r"(?<![_-])eyJ", r"[\w-]{8,}+\.[\w-]{2,}+(?:\.[\w-]*+){1,3}"),
    _token("linear", "lin_api_", "lin_api_", f"{_ALNUM}{{32,}}"),
    _token("mailgun", "key-", "key-", r"[0-9a-f]{32}\b"),
    _token("notion", "ntn_,secret_", "ntn_|secret_", f"{_ALNUM}{{40,}}"),
    _token("npm", "npm_", "npm_", f"{_ALNUM}{{30,}}"),
    _token("openai", "sk-", "sk-(?:proj|svcacct|admin|or-v1)-", f"{_WORD}{{20,}}"),
    _token("openai", "sk-", "sk-(?!ant-|proj-)", rf"(?={_WORD}{{0,16}}{_ALNUM}{{20}}){_WORD}+"),
    _token("perplexity", "pplx-", "pplx-", f"{_ALNUM}{{32,}}"),
    _token("postman", "pmak-", "PMAK-", "[0-9a-f-]{40,}"),
    _token("pypi", "pypi-", "pypi-(?=AgE)", f"{_WORD}{{30,}}"),
    _token("replicate", "r8_", "r8_", f"{_ALNUM}{{30,}}"),
    _token("rubygems", "rubygems_", "rubygems_", "[0-9a-f]{40,}"),
    _token("sendgrid", "sg.", r"(?<![_-])SG\.", r"[\w-]{16,}+\.[\w-]{16,}"),
    _token("sentry", "sntry", "sntry[su]_", r"[\w+/=]{32,}"),
    _token("shopify", "shpat_,shpss_,shpca_,shppa_", "shp[a-z]{2}_", "[0-9a-fA-F]{32,}"),
    _token("sigil", "sk_sigil_", "sk_sigil_", f"{_WORD}+"),
    _token("slack", "xox,xapp-", r"xox[abeprs]-|xapp-", "[A-Za-z0-9-]{10,}"),
    _token("stripe", "sk_live_,sk_test_,rk_live_,rk_test_", "[sr]k_[a-z]{4}_", f"{_ALNUM}{{16,}}"),
    _token("stripe", "whsec_", "whsec_", f"{_BASE64}{{24,}}"),
    _token("supabase", "sbp_,sb_secret_", "sbp_|sb_secret_", f"{_WORD}{{24,}}"),
    _token("tailscale", "tskey-", "tskey-[a-z]{3,8}-", "[A-Za-z0-9-]{20,}"),
    _token("vault", "hvs.,hvb.", r"hv[sb]\.", f"{_WORD}{{24,}}"),
    _token("xai", "xai-", "xai-", f"{_ALNUM}{{40,}}"),
    Shape("azure", "q~", r"(?<=\d)Q~([\w~.-]{31,34})"),
    Shape("telegram", ":aa", r"(?<=\d{8}):AA([\w-]{30,})"),
    Shape("terraform", ".atlasv1.", r"\.atlasv1\.([\w=-]{40,})"),
    Shape("webhook", "hooks.slack.com/", r"hooks\.slack\.com/[a-z]+/(?:\w+/){2,3}(\w{16,})"),
    Shape("webhook", "/api/webhooks/", r"/api/webhooks/\d{10,}/([\w-]{40,})"),
)

# A value in quotes, or a bare one. Quotes that hold what looks like more of a command are more
# likely the end of one string and the start of the next, as in `echo "password: " && echo "b"`.
_QUOTED = (
    r"""\\*'((?:[^\s'\\]|\\(?!\\*')| (?<![;&|'] )(?![-;&|<>'\s]))++)\\*'"""
    r"""|\\*"((?:[^\s"\\]|\\(?!\\*")| (?<![;&|"] )(?![-;&|<>"\s]))++)\\*\""""
)
_BARE = r"""((?:[^\s"'`;&|<>()\\,{}\[\]]|\\[^\w\s"'\\])++)(?![(\[{])"""
_VALUE = f"(?:{_QUOTED}|{_BARE})"
_OPENING = r"""\\*["']?"""
_SPACE = r"(?:[ \t]|\\\n)++"
_ARGUMENT = r"""(?:"[^"]{0,2000}+"|'[^']{0,2000}+'|\\.|[^\s;&|"'\\])++"""


def _named(hints: str, word: str, test: Callable[[str], bool], needs: str = "") -> list[Shape]:
    """Return the ways of giving a value to a name that ends in `word`."""
    name = f"(?i:{word})"
    closed = rf"""{name}(?:\\*["']\]?)?"""
    # NAME=value and ?name=value; "name": "value" and name = "value"; <name>value</name>
    plainly = rf"{name}=(?!=){_BARE}(?![,)])|{closed}[ \t]*+(?::=?|=>?)[ \t]*+(?:{_QUOTED})"
    plainly += rf"|{name}>([^\s<>]++)</"
    # As a header, in YAML, in an INI file or in a list. Source code looks much the same.
    line = rf"""{name}(?::|[ \t]++=)[ \t]*+{_BARE}(?=[ \t\r]*+(?:$|[\n#]|\\[nr])|\\*["'])"""
    line += rf"|{name}=(?!=){_BARE}(?=[,)])"
    return [
        Shape("assigned", hints, plainly, test, needs),
        Shape("assigned", hints, line, lambda text: test(text) and not values.is_code(text), needs),
    ]


def _flag(word: str, test: Callable[[str], bool], needs: str) -> Shape:
    """Return the shape of a long option that ends in `word`, with its value after a space."""
    option = rf"--(?!no-)(?:[a-z0-9]++[-_.]){{0,3}}?(?:{word})"
    return Shape("option", "--", option + _SPACE + _VALUE, test, needs)


def _option(programs: str, option: str, test: Callable[[str], bool] = values.is_password) -> Shape:
    """Return the shape of an option whose value is a credential only for these programs."""
    hints = ",".join(program.split()[0] for program in programs.split(","))
    program = "(?:{})".format(programs.replace(",", "|").replace(" ", _SPACE))
    others = rf"(?:{_SPACE}(?!\S{{0,80}}?{program}){_ARGUMENT}){{0,40}}?"
    return Shape("option", hints, rf"{_START}{program}[\w-]{{0,8}}+{others}{_SPACE}{option}", test)


def _short(letter: str) -> str:
    return rf"-{letter}(?:{_SPACE}|=)?{_VALUE}"


_PASSWORD = r"pass(?:word|wd|phrase)|(?<![a-z])(?<!no-)pass|(?<=[\w;])(?<!old)pwd|(?<=_)pw"
_KINDS_OF_KEY = "api,access,secret,private,account,auth,app,master,signing,encryption,license"
_KEY = f"(?:{_KINDS_OF_KEY.replace(',', '|')})[-_.]?key"
_SECRET = r"token|(?<!--)secret|credentials?"
# These name much else too, as do the names above with more after them, such as API_KEY_PROD.
_MAYBE = (
    r"(?:key|secret|token|pass(?:word)?|auth|salt|sig(?:nature)?|session|(?<=[?&])code|(?<=_)pat)"
    r"(?![-_]?(?:file|path|dir|name|ar?n|ur[il]|sha|hash|fingerprint|ids?\b))[\w-]{0,24}+"
)
_MAYBE_HINTS = "key,secret,token,pass,auth,salt,sig,session,code=,pat="
_LINE_END = r"""(?:[\s"',]|\\+[nr]?)++"""
_KEY_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.:/()-]{1,100}+"
_USER = r"""[^\s:/@"'`;&|<>]{0,200}+"""

_BY_CONTEXT = (
    Shape(
        PRIVATE_KEY,
        "-----begin ",
        rf"-----BEGIN [A-Z0-9 ]{{0,24}}PRIVATE KEY(?: BLOCK)?-----(?:{_LINE_END}{_KEY_HEADER})*+"
        rf"((?:(?:{_LINE_END})?{_BASE64}{{16,}}+)*+"
        rf"(?:(?:{_LINE_END}{_BASE64}++){{1,2}}(?=(?:{_LINE_END})?-----END))?)",
        lambda _: True,
    ),
    Shape("url", "://", rf"""://{_USER}:((?:[^\s/"'`<>;|]){{1,2000}})@""", values.is_password, "@"),
    Shape("url", "://", r"://([\w.~%-]{16,2000}+):?(?:x-oauth-basic)?@", values.is_random, "@"),
    Shape("header", "bearer", rf"{_START}(?i:bearer)(?: +|%20)([\w.~+/=|-]++)", values.is_opaque),
    Shape(
        "header",
        "authorization",
        rf"""(?i:authorization)(?:\\*["']\]?)? *[:=] *{_OPENING}(?:[A-Za-z-]{{3,12}} +)?"""
        r"([\w.~+/=:-]++)(?![(\[]| +\w)",
        lambda value: values.is_secret(value) and not values.is_code(value),
    ),
    Shape(
        "header",
        "cookie:",
        r"(?i:cookie): *+[\w.-]++=([\w.%+/=:~-]++(?:; ?[\w.-]++=[\w.%+/=:~-]*+)*+)",
        values.is_secret,
    ),
    *_named("pass,pw", _PASSWORD, values.is_password),
    *_named("token,secret,credential", _SECRET, values.is_secret),
    *_named(_KINDS_OF_KEY, _KEY, values.is_secret, needs="key"),
    *_named(_MAYBE_HINTS, _MAYBE, values.is_random),
    _flag(_PASSWORD, values.is_password, needs="pass,pw"),
    _flag(f"{_SECRET}|{_KEY}", values.is_secret, needs="token,secret,credential,key"),
    _flag("key|secret|auth", values.is_random, needs="key,secret,auth"),
    Shape(
        "option",
        "--from-literal",
        rf"--from-literal[= ]{_OPENING}[\w.-]++={_VALUE}",
        values.is_opaque,
    ),
    Shape("option", "pass:", rf"""(?<=[\s"'])pass:{_VALUE}""", values.is_password),
    Shape(
        "option",
        "pass ",
        rf"(?:(?<=-store)|(?<=-key)|(?<=require))pass +{_VALUE}",
        values.is_password,
    ),
    # As in `aws configure set aws_secret_access_key VALUE`
    Shape(
        "option",
        "set ",
        rf"\bset [\w./:@-]{{0,80}}?(?i:{_PASSWORD}|{_SECRET}|{_KEY}){_SPACE}{_VALUE}",
        values.is_secret,
        needs="pass,token,secret,key",
    ),
    _option(
        "curl",
        rf"(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user)(?:{_SPACE}|=)?{_OPENING}{_USER}:{_BARE}",
    ),
    _option("curl", rf"(?:-[a-zA-Z]{{0,4}}u|--user){_SPACE}{_OPENING}([\w-]++):", values.is_random),
    _option("curl", rf"(?:-b|--cookie){_SPACE}{_OPENING}[\w.-]++={_BARE}", values.is_secret),
    _option("mysql,mariadb,7z", rf"-p{_VALUE}"),
    _option("mongo,docker login,podman login,az login,oc login,registry login", _short("p")),
    _option("redis-cli,valkey-cli", _short("a")),
    _option("sqlcmd,zip,unzip", _short("P")),
    _option("ldap", _short("w")),
    _option("gh secret set", rf"(?:-b|--body)(?:{_SPACE}|=)?{_VALUE}"),
    Shape("option", "sshpass", rf"sshpass{_SPACE}{_short('p')}", values.is_password),
    Shape(
        "piped",
        "echo ,printf ",
        rf"""(?:echo(?: -n)?|printf ['"]?%s(?:\\n)?['"]?) +{_VALUE} *\| *"""
        r"(?:sudo +-k?S|(?:sudo +)?chpasswd|[^\n;&|]{0,200}?--(?:pass\w*-stdin|with-token))",
        values.is_password,
        needs="sudo,chpasswd,-stdin,with-token",
    ),
    Shape(
        "sql",
        "password ,identified ",
        rf"(?i:password|identified(?: with \w+)? by) +(?=\\*')(?:{_QUOTED})",
        values.is_password,
    ),
    Shape(
        "netrc", "login ", r"login \S{1,200}+\s+password +([^\s\"';&|<>\\]++)", values.is_password
    ),
)

SHAPES = _TOKENS + _BY_CONTEXT
