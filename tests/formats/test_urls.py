import pytest

from sigil_hook_cli.formats.urls import UrlError, parse, without_credentials


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("https://Example.com:443/a/../b?q=1", "https://Example.com:443/a/../b?q=1"),
        ("https://example.com/@scope/pkg?by=a@b.c", "https://example.com/@scope/pkg?by=a@b.c"),
        ("https://u:pw@Example.com:443/a/../b", "https://example.com/b"),
        ("https://u:pw@h:99999/", "https://h:99999/"),
        ("https://h/a;jsessionid=pw?token=a;pw", "https://h/a;jsessionid=WITHHELD?token=WITHHELD"),
        ("https://h/?next=https://u:pw@x/", "https://h/?next=https://x/"),
        (
            "https://u:pw@Bücher.example/é ^?q='é'",
            "https://xn--bcher-kva.example/%C3%A9%20%5E?q=%27%C3%A9%27",
        ),
        ("https://u:pw@0x7f.1/a/%2E%2e/b", "https://127.0.0.1/b"),
        ("u:pw@h/x", "h/x"),
        ("//u:pw@h/x", "//h/x"),
        ("https://h/p#access_token=pw", "https://h/p"),
        ("https://h/?page=2&api_key=pw&monkey=1", "https://h/?page=2&api_key=WITHHELD&monkey=1"),
        ("https://h/?X-Amz-Signature=pw", "https://h/?X-Amz-Signature=WITHHELD"),
    ],
)
def test_credentials_are_removed_and_nothing_else(given, sent):
    assert without_credentials(given) == sent


@pytest.mark.parametrize(
    "url", ["https://good.example\\@evil.example/", "https://a.ex\nample/", "https://u:p/w@h/"]
)
def test_a_url_whose_host_is_disputed_is_refused(url):
    with pytest.raises(UrlError):
        without_credentials(url)


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://EVIL.example./", "evil.example"),
        ("https://good.example@evil.example/", "evil.example"),
        ("https://evil.example\\@good.example/", "evil.example"),
        ("https:\\\\evil.example", "evil.example"),
        ("https:evil.example", "evil.example"),
        ("\x01 ht\ttps://ev\nil.example", "evil.example"),
        ("https://\uff45v\xadil\u3002%65xample", "evil.example"),
        ("https://faß.example", "xn--fa-hia.example"),
        ("http://2130706433", "127.0.0.1"),
        ("http://0177.0x0.1", "127.0.0.1"),
        ("http://[0:0::FFFF:127.0.0.1]:80", "[::ffff:7f00:1]"),
        pytest.param("https://h/" + "é" * 20_000 + "?" + "é" * 20_000, "h", id="long path"),
    ],
)
def test_the_host_is_the_one_that_a_browser_would_reach(url, host):
    assert parse(url).host == host


@pytest.mark.parametrize(
    "url", ["", "h/x", "mailto:a@h", "http://1.2.3.256", "http://a\0b", "http://h/\ud800"]
)
def test_what_names_no_valid_host_is_refused(url):
    with pytest.raises(UrlError):
        parse(url)


@pytest.mark.parametrize("start", ["http://", "http:", "\x01ht\ttp:/\n/", "http:\\/u@"])
def test_a_host_too_long_to_encode_quickly_is_refused(start):
    assert parse(start + "é" * 60).host.startswith("xn--")
    with pytest.raises(UrlError):
        parse(start + "é" * 9000)
