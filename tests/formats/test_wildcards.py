import pytest

from sigil_hook_cli.formats import wildcards


@pytest.mark.parametrize(
    ("glob", "fits", "misses"),
    [
        ("release/*", "release/1/2", "releases/1"),
        ("ab*ba", "abba", "aba"),
        ("a[^b]?", "acd", "abd"),
        ("v[[:digit:]]", "v1", "vd"),
        ("[id]", "[id]", "id"),
        ("a[", "a[", "a"),
    ],
)
def test_one_text(glob, fits, misses):
    assert wildcards.matches(glob, fits)
    assert not wildcards.matches(glob, misses)


def test_braces():
    assert sorted(wildcards.alternatives("{a,b{c,}}.{x}")) == ["a.{x}", "b.{x}", "bc.{x}"]
    assert wildcards.alternatives("{08..10}") == ["08", "09", "10"]
    with pytest.raises(ValueError, match="256"):
        wildcards.alternatives("{a,b}" * 40)


@pytest.mark.parametrize(
    ("glob", "path", "is_match"),
    [
        ("a/**/b", "/[r]/a/b", True),
        ("a/**/b", "/[r]/a/x/y/b/c", True),
        ("a/*/b", "/[r]/a/x/y/b", False),
        ("a/**", "/[r]/a", False),
        ("a/**", "/[r]/a/.b", True),
        ("a", "/r/a", False),
    ],
)
def test_paths(glob, path, is_match):
    left = wildcards.descend([wildcards.rest_of("/[r]", glob)], path)
    assert (wildcards.MATCHED in left) == is_match
