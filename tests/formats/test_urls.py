import pytest

from sigil_hook_cli.formats.urls import UrlError, without_credentials


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("https://Example.com:443/a/../b?q=1", "https://Example.com:443/a/../b?q=1"),
        ("https://example.com/@scope/pkg?by=a@b.c", "https://example.com/@scope/pkg?by=a@b.c"),
        ("https://u:pw@Example.com:443/a/../b", "https://example.com/b"),
        ("https://u:pw@h:99999/", "https://h:99999/"),
        ("https://h/a;jsessionid=pw?token=a;pw", "https://h/a;jsessionid=WITHHELD?token=WITHHELD"),
        ("https://h/?next=https://u:pw@x/", "https://h/?next=https://x/"),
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
