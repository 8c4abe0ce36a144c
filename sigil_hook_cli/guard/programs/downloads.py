"""Programs that make web requests: what they fetch, what they send, and where they save it."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from sigil_hook_cli.guard.model.effects import Kind
from sigil_hook_cli.guard.model.text import DOWNLOAD, UNKNOWN, Rough, plain
from sigil_hook_cli.guard.programs.arguments import Arguments, gnu
from sigil_hook_cli.guard.programs.reach import reaching
from sigil_hook_cli.guard.programs.run import Program, Run

# Older versions take abbreviations, so the switches that start like another option are here too.
_CURL = gnu("""-d|--data|--data-ascii|--data-binary|--json= -H|--header|--proxy-header= -F|--form=
--data-urlencode|--url-query|--variable= -T|--upload-file= -K|--config= -w|--write-out= --url=
-o|--output= -O|--remote-name --remote-name-all --output-dir= -D|--dump-header= -h|--help
-c|--cookie-jar|--etag-save|--libcurl|--stderr|--trace|--trace-ascii= -V|--version -I|--head --crlf
--ftp-ssl --ftp-ssl-ccc --netrc --parallel --socks5-gssapi --ssl -A|--user-agent= -b|--cookie=
-C|--continue-at= -e|--referer= -E|--cert= -m|--max-time= -P|--ftp-port= -Q|--quote= -r|--range=
-t|--telnet-option= -u|--user= -U|--proxy-user= -x|--proxy= -X|--request= -y|--speed-time=
-Y|--speed-limit= -z|--time-cond= --abstract-unix-socket= --alt-svc= --aws-sigv4= --cacert=
--capath= --cert-type= --ciphers= --connect-timeout= --connect-to= --create-file-mode= --crlfile=
--curves= --data-raw= --delegation= --dns-interface= --dns-ipv4-addr= --dns-ipv6-addr=
--dns-servers= --doh-url= --ech= --egd-file= --engine= --etag-compare= --expect100-timeout=
--form-string= --ftp-account= --ftp-alternative-to-user= --ftp-method= --ftp-ssl-ccc-mode=
--happy-eyeballs-timeout-ms= --haproxy-clientip= --hostpubmd5= --hostpubsha256= --hsts= --interface=
--ip-tos= --ipfs-gateway= --keepalive-cnt= --keepalive-time= --key= --key-type= --knownhosts= --krb=
--limit-rate= --local-port= --login-options= --mail-auth= --mail-from= --mail-rcpt= --max-filesize=
--max-redirs= --netrc-file= --noproxy= --oauth2-bearer= --parallel-max= --parallel-max-host= --pass=
--pinnedpubkey= --preproxy= --proto= --proto-default= --proto-redir= --proxy-cacert= --proxy-capath=
--proxy-cert= --proxy-cert-type= --proxy-ciphers= --proxy-crlfile= --proxy-key= --proxy-key-type=
--proxy-pass= --proxy-pinnedpubkey= --proxy-service-name= --proxy-tls13-ciphers= --proxy1.0=
--proxy-tlsauthtype= --proxy-tlspassword= --proxy-tlsuser= --pubkey= --random-file= --rate=
--request-target= --resolve= --retry= --retry-delay= --retry-max-time= --sasl-authzid=
--service-name= --sigalgs= --socks4= --socks4a= --socks5= --socks5-gssapi-service=
--socks5-hostname= --ssl-sessions= --tftp-blksize= --tls-max= --tls13-ciphers= --tlsauthtype=
--tlspassword= --tlsuser= --trace-config= --unix-socket= --upload-flags= --vlan-priority=""")
# How the value of each kind of option names a file.
_CURL_FILES = {
    "-d -H -w": r"@(.+)",
    "--data-urlencode": r"[^=@]*@(.+)",
    "-F": r'[^=]*=[@<]"?([^;"]+)',
    "-K -T": r"(.+)",
}
_STDOUT = ("-", "/dev/stdout")


def _curl(run: Run) -> str | None:
    arguments = _CURL.read(run.args)
    if arguments.has("-h -V"):
        return None
    for file in _sent_by_curl(arguments):
        run.reads(file)
    for file in arguments.values("-c -D"):
        if file not in _STDOUT:
            run.writes(file)
    urls = [plain(url) for url in arguments.operands + arguments.values("--url")]
    folder = arguments.last("--output-dir") or ""
    # Each -o or -O is for the next URL. The URLs that are left over are printed.
    outputs = [value for option, value in arguments.options if option in ("-o", "-O")]
    outputs += ["" if arguments.has("--remote-name-all") else "-"] * (len(urls) - len(outputs))
    printed = ""
    for url, output in zip(urls or [UNKNOWN], outputs or ["-"], strict=False):
        file = output if output in _STDOUT else posixpath.join(folder, output or _file_name(url))
        printed += _download(run, url, file)
    return Rough(printed) if printed or not arguments.has("-D -w") else None


def _sent_by_curl(arguments: Arguments) -> Iterator[str]:
    for options, pattern in _CURL_FILES.items():
        for value in arguments.values(options):
            if found := re.match(pattern, value):
                # -F takes `a,b`, and -T takes `{a,b}`.
                is_list = options == "-F" or value.startswith("{")
                names = found[1].strip("{}").split(",") if is_list else [found[1]]
                yield from (name for name in names if name not in ("-", "."))


def _download(run: Run, url: str, file: str) -> str:
    """Note that `url` is saved in `file`, which may be "-". Return what is printed."""
    if url.lower().startswith("file:"):
        content = run.reads(re.sub(r"(?i)^file:(?://(?:localhost)?)?", "", url))
    else:
        run.does(Kind.FETCH, url)
        content = DOWNLOAD
    if file in _STDOUT:
        return content
    run.writes(file, content)
    return ""


def _file_name(url: str) -> str:
    return posixpath.basename(re.split("[?#]", url)[0]) or "index.html"


def _save_all(run: Run, urls: Sequence[str], folder: str, file: str | None) -> str:
    """Note that each URL is saved in `file`, or else in `folder` under its own name."""
    printed = ""
    for url in map(plain, urls):
        printed += _download(run, url, file or posixpath.join(folder, _file_name(url)))
    return Rough(printed)


# -n starts options of two letters, such as -nc.
_WGET = gnu("""-O|--output-document= -P|--directory-prefix= -i|--input-file= --spider -n= -h|--help
-V|--version --post-file|--body-file= -o|--output-file|-a|--append-output|--save-cookies=
-A|--accept= -B|--base= -D|--domains= -e|--execute= -I|--include-directories= -l|--level=
-Q|--quota= -R|--reject= -t|--tries= -T|--timeout= -U|--user-agent= -w|--wait=
-X|--exclude-directories= --accept-regex= --bind-address= --body-data= --ca-certificate=
--ca-directory= --certificate= --certificate-type= --ciphers= --compression= --config=
--connect-timeout= --crl-file= --cut-dirs= --default-page= --dns-timeout= --exclude-domains=
--follow-tags= --ftp-password= --ftp-user= --header= --http-password= --http-user= --ignore-tags=
--limit-rate= --load-cookies= --local-encoding= --method= --password= --pinnedpubkey= --post-data=
--prefer-family= --private-key= --private-key-type= --progress= --proxy-password= --proxy-user=
--read-timeout= --referer= --regex-type= --reject-regex= --rejected-log= --remote-encoding=
--report-speed= --restrict-file-names= --retry-on-http-error= --secure-protocol= --start-pos=
--use-askpass= --user= --waitretry= --warc-dedup= --warc-file= --warc-header= --warc-max-size=
--warc-tempdir=""")


def _wget(run: Run) -> str | None:
    arguments = _WGET.read(run.args)
    if arguments.has("-h -V"):
        return None
    for file in arguments.values("--post-file -i"):
        run.reads(file)
    for file in arguments.values("-o"):
        run.writes(file)
    urls = arguments.operands + [UNKNOWN] * arguments.has("-i")
    output = "/dev/null" if arguments.has("--spider") else arguments.last("-O")
    # Left to itself, it gives a second download of one name a number.
    replaces = output or arguments.has("-N -r -m -p -x --timestamping --recursive --mirror")
    with reaching(run, keeps=not replaces):
        return _save_all(run, urls, arguments.last("-P") or "", output)


_ARIA2 = gnu("""-d|--dir= -o|--out= -i|--input-file= -l|--log= -j|--max-concurrent-downloads=
-k|--min-split-size= -m|--max-tries= -s|--split= -t|--timeout= -U|--user-agent= --header=
-x|--max-connection-per-server= -h|--help -v|--version""")


def _aria2(run: Run) -> None:
    arguments = _ARIA2.read(run.args)
    folder, name = arguments.last("-d") or "", arguments.last("-o")
    if not arguments.has("-h -v"):
        _save_all(run, arguments.operands, folder, name and posixpath.join(folder, name))


_HTTPIE = gnu("""-o|--output= -d|--download -a|--auth= -A|--auth-type= -p|--print= -s|--style=
--boundary= --cert= --cert-key= --cert-key-pass= --ciphers= --default-scheme= --format-options=
--max-headers= --max-redirects= --pretty= --proxy= --raw= --response-charset= --response-mime=
--session= --session-read-only= --ssl= --timeout= --verify=""")
_METHODS = ("DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT")


def _httpie(run: Run) -> str | None:
    arguments = _HTTPIE.read(run.args)
    words = arguments.operands
    if not words or arguments.has("--help --version"):
        return None
    url, *items = words[1:] if len(words) > 1 and words[0].upper() in _METHODS else words
    for item in items:
        if attached := re.match(r"[\w.\[\]-]*(?::=?|==?)?@([^;]+)", plain(item)):
            run.reads(attached[1])
    file = arguments.last("-o") or (None if arguments.has("-d") else "-")
    return _save_all(run, [url], "", file)


PROGRAMS: dict[str, Program] = {
    **dict.fromkeys(["curl", "fetch"], _curl),
    **dict.fromkeys(["http", "https", "xh", "xhs"], _httpie),
    "aria2c": _aria2,
    "wget": _wget,
}
