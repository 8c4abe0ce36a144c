"""`sof-response-rules-v1` and a policy's literals, matched as JavaScript would match them.

The engine backtracks, as JavaScript's does, and the time is linear all the same. Each repetition
in a rule is bounded, or cannot fail after a long run, or stops at a character that the next
attempt needs (`_` in `ghp_`, `/` in `http://`), so no text is read by many attempts. The one
exception is the email rule, which `_email_spans` searches in another order.
"""

import bisect
import functools
import itertools
import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import regex

from sigil_hook_cli.results.frame import Projection, Record, sha256

RULESET, CATALOG = "sof-response-rules-v1", "sof-response-classes-v1"
CLASSES = ("malicious_url", "pii", "prompt_injection", "secret")
LITERAL = "response.deny_string:"
PRIVATE_KEY = "secret.private-key"
_EMAIL = "pii.email"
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
    ("pii", _EMAIL, r"\b[A-Z0-9._%+-]+@[A-Z0-9.-]+\.[A-Z]{2,63}\b", "giu"),
    ("pii", "pii.us-ssn", r"\b\d{3}-\d{2}-\d{4}\b", "gu"),
    ("malicious_url", "url.active-content-scheme", r"""\b(?:javascript|data):[^\s<>"']+""", "giu"),
    (
        "malicious_url",
        "url.embedded-credentials",
        r"""\bhttps?:\/\/[^/\s:@]+:[^/\s@]+@[^\s<>"']+""",
        "giu",
    ),
)
# The email rule in parts. Not with `regex`, which is quadratic in backing out of `@a.a.a.`.
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789._%+-"
_DOMAIN = re.compile(rf"@(?<=[{_NAME_CHARACTERS}]@)[a-z0-9.-]+\.[a-z]{{2,63}}\b", re.ASCII)
_WORD_EDGE = re.compile(r"\b.", re.ASCII)
# Ignoring case, JavaScript takes these two for ASCII letters, at a word's edge too.
_FOLDED = {"\u017f": "s", "\u212a": "k"}
_APART = b"\xff"  # in no UTF-8 text, so nothing matches across it
# Inside a class: what JavaScript takes for `\s`, and `_APART` as it is decoded.
_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff\udcff"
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
    exact = text.decode(errors="surrogateescape")
    # Several times faster than having the engine ignore case. Each character keeps its place.
    folded = text.lower().decode(errors="surrogateescape")
    for char, letter in _FOLDED.items():
        folded = folded.replace(char, letter)
    for kind, rule, pattern, flags in _RULES:
        searched = folded if "i" in flags else exact
        spans = _email_spans(searched) if rule == _EMAIL else _spans(pattern, searched)
        yield kind, rule, spans if len(exact) == len(text) else _in_bytes(spans, exact)
    for literal in map(str.encode, literals):
        yield "prompt_injection", LITERAL + sha256(literal), _occurrences(literal, text)


@functools.cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern.replace(r"\s", _SPACE), regex.ASCII)


def _spans(pattern: str, text: str) -> Spans:
    return (match.span() for match in _compiled(pattern).finditer(text))


def _email_spans(text: str) -> Spans:
    """Find what the email rule finds: each domain, and then the name before it.

    As it is written, the rule would read `a.a.a.` again from every dot.
    """
    free = 0  # a name reaches neither into the last address nor past the last `@`
    for domain in _DOMAIN.finditer(text):
        at = domain.start()
        earliest = free + len(text[free:at].rstrip(_NAME_CHARACTERS))
        if name := _WORD_EDGE.search(text, earliest, at):
            yield name.start(), domain.end()
        free = domain.end() if name else at


def _in_bytes(spans: Spans, text: str) -> Spans:
    """Turn offsets in characters into offsets in UTF-8."""
    characters = size = 0
    for span in spans:
        edges = []
        for edge in span:
            size += len(text[characters:edge].encode(errors="surrogateescape"))
            characters = edge
            edges.append(size)
        yield edges[0], edges[1]


def _occurrences(literal: bytes, text: bytes) -> Spans:
    end = 0
    while (start := text.find(literal, end)) >= 0:
        end = start + len(literal)
        yield start, end
