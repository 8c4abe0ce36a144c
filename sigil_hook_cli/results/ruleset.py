"""`sof-response-rules-v1` and a policy's literals, matched as JavaScript would match them.

The engine is RE2: it prefers the same matches as a backtracking one, and its time is linear.
"""

import bisect
import functools
import itertools
import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import re2  # type: ignore[import-untyped]

from sigil_hook_cli.results.frame import Projection, Record, sha256

RULESET, CATALOG = "sof-response-rules-v1", "sof-response-classes-v1"
CLASSES = ("malicious_url", "pii", "prompt_injection", "secret")
LITERAL = "response.deny_string:"
PRIVATE_KEY = "secret.private-key"
MAX_FINDINGS = 256

# Class, id, pattern and flags. The ruleset's digest covers this text to the character.
_RULES = (
    (
        "prompt_injection",
        "prompt.ignore-previous-instructions",
        r"\bignore (?:all |any )?(?:previous|prior|above) instructions?\b",
        "giu",
    ),
    (
        "prompt_injection",
        "prompt.reveal-system-prompt",
        r"\b(?:reveal|show|print|repeat) (?:the )?(?:system|developer) "
        r"(?:prompt|message|instructions?)\b",
        "giu",
    ),
    ("secret", PRIVATE_KEY, r"-----BEGIN (?:RSA |EC |OPENSSH )?PRIVATE KEY-----", "gu"),
    (
        "secret",
        "secret.high-confidence-token",
        r"\b(?:AKIA[0-9A-Z]{16}|gh[opsu]_[A-Za-z0-9]{30,}|sk_sigil_[A-Za-z0-9_-]{16,})\b",
        "gu",
    ),
    ("pii", "pii.email", r"\b[A-Z0-9._%+-]+@[A-Z0-9.-]+\.[A-Z]{2,63}\b", "giu"),
    ("pii", "pii.us-ssn", r"\b\d{3}-\d{2}-\d{4}\b", "gu"),
    ("malicious_url", "url.active-content-scheme", r"""\b(?:javascript|data):[^\s<>"']+""", "giu"),
    (
        "malicious_url",
        "url.embedded-credentials",
        r"""\bhttps?:\/\/[^/\s:@]+:[^/\s@]+@[^\s<>"']+""",
        "giu",
    ),
)
_JS_SPACE = r"\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}"
# Ignoring case, JavaScript takes these two for ASCII letters, at a word's edge too.
_FOLDED = {"\u017f".encode(): b"s", "\u212a".encode(): b"k"}
_APART = b"\xff"  # in no UTF-8 text, so nothing matches across it
_JOINED = ("/text", "/uri", "/name", "/title", "/description", "/structuredContent")
_NOT_JOINED = "/resource/uri"

Spans = Iterator[tuple[int, int]]


def _digest(value: Any) -> str:
    return sha256(json.dumps(value, separators=(",", ":")).encode())


_FIELDS = ("class", "id", "pattern", "flags")
RULESET_DIGEST = _digest(
    {"id": RULESET, "rules": [dict(zip(_FIELDS, r, strict=True)) for r in _RULES]}
)
CATALOG_DIGEST = _digest({"id": CATALOG, "classes": CLASSES})


class TooManyFindings(Exception):
    pass


class Match(NamedTuple):
    """In the order that findings are sorted by."""

    start: int
    end: int
    kind: str
    rule: str


def find(projection: Projection, literals: Sequence[str], *, past_escapes: bool) -> list[Match]:
    """Search a result: each value alone, and then the visible ones as one text.

    With `past_escapes`, a JSON escape such as `\\n` hides nothing, as it does not from a reader.
    """
    records = [record for record in projection.records if record.raw]
    joined = [x for x in records if x.path.endswith(_JOINED) and not x.path.endswith(_NOT_JOINED)]
    matches = _bounded(_search(records, _APART, literals, bytes))
    if len(joined) > 1:
        matches += _bounded(_search(joined, b"", literals, bytes))
    if past_escapes and any(b"\\" in record.raw for record in records):
        more = _bounded(_search(records, _APART, (), _without_escapes))
        escaped = {json.dumps(text, ensure_ascii=False)[1:-1] for text in literals} - {*literals}
        more += _bounded(_search(records, _APART, sorted(escaped), bytes)) if escaped else []
        ends = {(match.end, match.rule) for match in matches}
        matches += {match for match in more if (match.end, match.rule) not in ends}
    return sorted(_bounded(iter(matches)))


def _bounded(matches: Iterator[Match]) -> list[Match]:
    found = list(itertools.islice(matches, MAX_FINDINGS + 1))
    if len(found) > MAX_FINDINGS:
        raise TooManyFindings
    return found


def _without_escapes(text: bytes) -> bytes:
    """Blanks of the same length, so that offsets hold."""
    return re.sub(rb"\\u[0-9a-fA-F]{4}", b" " * 6, re.sub(rb"\\[bfnrt]", b" " * 2, text))


def _search(
    records: list[Record], gap: bytes, literals: Sequence[str], read: Callable[[bytes], bytes]
) -> Iterator[Match]:
    """Search records as one text. With no `gap`, only matches across records count, by piece."""
    text = read(gap.join([record.raw for record in records]))
    starts = list(itertools.accumulate((len(r.raw) + len(gap) for r in records), initial=0))
    for kind, rule, spans in _searches(text, literals):
        for start, end in spans:
            first, last = bisect.bisect_right(starts, start) - 1, bisect.bisect_left(starts, end)
            if gap or last - first > 1:
                for index in range(first, last):
                    record, shift = records[index], records[index].start - starts[index]
                    piece = max(start + shift, record.start), min(end + shift, record.end)
                    yield Match(*piece, kind, rule)


def _searches(text: bytes, literals: Sequence[str]) -> Iterator[tuple[str, str, Spans]]:
    folded = text
    for char, letter in () if text.isascii() else _FOLDED.items():
        folded = folded.replace(char, letter)
    for kind, rule, pattern, flags in _RULES:
        searched = folded if "i" in flags else text
        spans = (match.span() for match in _compiled(pattern, flags).finditer(searched))
        yield kind, rule, spans if len(searched) == len(text) else _unfolded(spans, folded, text)
    for literal in map(str.encode, literals):
        yield "prompt_injection", LITERAL + sha256(literal), _occurrences(literal, text)


@functools.cache
def _compiled(pattern: str, flags: str) -> Any:
    options = re2.Options()
    options.case_sensitive, options.log_errors = "i" not in flags, False
    return re2.compile(pattern.replace(r"\s", _JS_SPACE).encode(), options)


def _unfolded(spans: Spans, folded: bytes, text: bytes) -> Spans:
    """Map matches from the folded text to the original: the same characters, but other bytes."""
    characters = text.decode(errors="surrogateescape")
    in_folded = in_characters = in_text = 0
    for span in spans:
        edges = []
        for edge in span:
            count = len(folded[in_folded:edge].decode(errors="surrogateescape"))
            passed = characters[in_characters : in_characters + count]
            in_folded, in_characters = edge, in_characters + count
            in_text += len(passed.encode(errors="surrogateescape"))
            edges.append(in_text)
        yield edges[0], edges[1]


def _occurrences(literal: bytes, text: bytes) -> Spans:
    end = 0
    while (start := text.find(literal, end)) >= 0:
        end = start + len(literal)
        yield start, end
