"""The rules find what JavaScript finds."""

import json
import random
import shutil
import subprocess

import pytest

from sigil_hook_cli.results import ruleset
from sigil_hook_cli.sdk import project_call_tool_result
from tests.support.response_policy import texts

WORDS = """ignore |all |previous |PRIOR |instructions|in\u017ftruction|show |the |system |prompt
|AKIA|ghp_|sk_sigil_|ABCDEFGH12345678|-----BEGIN |RSA |PRIVATE KEY-----|123-45-6789
|data:|JavaScript:|http\u017f://|https://|u:p@|a@b.co|.com|\u212a"""
PIECES = [*WORDS.replace("\n", "").split("|"), *'@.-_:/ \n"<é😀\xa0\ufeff\x85\u2028a1']
ADDRESS_PIECES = [*"@@..-+%_ aZ1é\u017f", "@b.co", "@b.co", ".org", "x" * 61]
IN_NODE = """
const [rules, texts] = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map(text => rules.flatMap(([, id, pattern, flags]) =>
  [...text.matchAll(new RegExp(pattern, flags))].map(match =>
    [id, Buffer.byteLength(text.slice(0, match.index)), match[0]])))));
"""


def found(result, literals=(), past_escapes=False):
    projection = project_call_tool_result(result)
    matches = ruleset.find(projection, literals, past_escapes=past_escapes)
    return [projection.frame[match.start : match.end].decode() for match in matches]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize(("pieces", "rules"), [(PIECES, 6), (ADDRESS_PIECES, 1)])
def test_against_node(pieces, rules):
    chance = random.Random(1)
    samples = ["".join(chance.choices(pieces, k=chance.randint(1, 14))) for _ in range(20_000)]
    question = json.dumps([ruleset._RULES, samples]).encode()
    answer = subprocess.run(
        ["node", "-e", IN_NODE], input=question, capture_output=True, check=True
    )
    seen = set()
    for text, expected in zip(samples, json.loads(answer.stdout), strict=True):
        projection = project_call_tool_result(texts(text))
        ours = [
            [
                x.rule,
                x.start - projection.records[0].start,
                projection.frame[x.start : x.end].decode(),
            ]
            for x in ruleset.find(projection, (), past_escapes=False)
        ]
        assert sorted(ours) == sorted(expected), text
        seen |= {rule for rule, _, _ in expected}
    assert len(seen) >= rules


def test_a_match_across_values_is_one_finding_a_piece():
    assert found(texts("ignore prev", "", "ious ", "instructions")) == [
        "ignore prev",
        "ious ",
        "instructions",
    ]
    resource = {"type": "resource", "resource": {"uri": "file:///x", "text": "b"}}
    assert found({"content": [{"type": "text", "text": "a"}, resource]}, ["ab"]) == ["a", "b"]
    assert found(texts("a@b.co", "m")) == ["a@b.co", "a@b.co", "m"]
    assert found(texts("a", "b", _meta="c"), ["ab", "a\nb", 'b"c']) == ["a", "b"]


def test_a_link_ends_with_its_value():
    assert found(texts("data:é", _meta="b")) == ["data:é"]


def test_literals_are_exact_and_do_not_overlap():
    assert found(texts("aaaaa AA e\u0301"), ["aa", "é"]) == ["aa", "aa"]


def test_an_escape_hides_a_token_unless_asked():
    result = texts(structuredContent="key:\nAKIA" + "A" * 16)
    assert found(result) == []
    assert found(result, past_escapes=True) == ["AKIA" + "A" * 16]
    assert found(texts(structuredContent='a "b"'), ['"b"'], past_escapes=True) == ['\\"b\\"']
