"""Rules written where the parser sees only prose or a comment."""

import re
from collections.abc import Collection, Iterator

from sigil_hook_cli.warrant.js_text import with_plain_spaces
from sigil_hook_cli.warrant.keys import BLOCKS, table_form
from sigil_hook_cli.warrant.lint.lint_finding import LintFinding
from sigil_hook_cli.warrant.model import Warrant

_KEYS = {"deny_string"}.union(*(block.keys for block in BLOCKS.values()))
_NAMES = _KEYS | {key.rpartition(".")[2] for key in _KEYS if "_" in key.rpartition(".")[2]}
_ACTIONS = r"(?:bash|file_read|file_write|web_fetch|http|agent_spawn|email\.send|\w+\.\*)"
_MARKUP = r"(?:[-*+>|`_ \u2022\u2013]|[0-9]++[.)]|\[[ xX]\])*+"
_KEY_LINE = r"([A-Za-z][\w.-]*+(?: [a-z_]++)?)[*` ]*+(?:[:=]|(?=[\"']))[*` ]*+(.*)"
_FIELD_RULE = (
    r"([A-Za-z][\w-]*+)(?:\[[^\]]*+\])?\.[\w.]++(?: attested)?"
    r"(?: *+:| ++(?:contain|starts?_?with|ends?_?with|equal|not_equal|match|prefix))"
)
_LIKENESS = 0.85
_MAX_KEY_LENGTH = 80
_SENTENCE_WORDS = 4

_ABOVE = LintFinding(
    "error",
    "rule-in-preamble",
    "this looks like a rule, but above the first heading it is only prose",
    "put it under its ## heading, spelt exactly, with no bullet; if it is prose, start it with #",
)


def rule_in_prose(text: str, keys_in_blocks: Collection[str] = ()) -> LintFinding | None:
    text = re.sub(_MARKUP, "", with_plain_spaces(text), count=1)
    rule = re.match(_FIELD_RULE, text)
    if rule and _resembles(rule[1], ("deny_if", "allow_only")):
        return _ABOVE
    pair = re.match(_KEY_LINE, text)
    if not pair:
        return None
    key, value = pair.groups()
    if key.isalpha():  # "Allowed: whatever the team needs" is a sentence
        is_list = re.fullmatch(rf"\[?{_ACTIONS}(?: *+[,#].*|[\]` ]*+)", value)
        return _ABOVE if is_list and _resembles(key, ("allowed", "actions")) else None
    if not _resembles(table_form(key)[0] or key, _NAMES):
        return None
    is_sentence = len(value.partition(",")[0].split()) >= _SENTENCE_WORDS
    if " " in key or (is_sentence and key in keys_in_blocks):  # more likely a description
        return _ABOVE._replace(level="warning")
    return _ABOVE


def commented_out(warrant: Warrant) -> Iterator[LintFinding]:
    """Rules inside HTML comments, and headings that are read as comments."""
    text = warrant.source.decode()
    hidden = re.sub(r"(?s)<!--(.*?)-->|[^\n]", lambda found: found[1] or "", text)
    for number, (row, comment) in enumerate(
        zip(text.split("\n"), hidden.split("\n"), strict=True), 1
    ):
        if comment and (found := rule_in_prose(comment)) and found.level == "error":
            cause = "a rule between <!-- and --> is not enforced"
            fix = "move it out of the comment, or delete it"
            yield LintFinding("warning", "commented-out", cause, fix, number)
        is_heading = row.startswith(("## ", "##\t"))
        is_near = row.lstrip().startswith("##") and row.strip("# \t\r").lower() in BLOCKS
        if is_near and not is_heading and not comment:
            cause = "this is a comment, not a heading, so the lines below stay in the block above"
            fix = "start the line with exactly two # and a space"
            yield LintFinding("warning", "heading", cause, fix, number)


def _resembles(written: str, names: Collection[str]) -> bool:
    word = written[:_MAX_KEY_LENGTH].lower().replace("-", "_").replace(" ", "_")
    if word in names:
        return True
    from difflib import get_close_matches

    return bool(get_close_matches(word, names, n=1, cutoff=_LIKENESS))
