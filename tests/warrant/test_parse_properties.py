from hypothesis import given, settings
from hypothesis import strategies as st

from sigil_hook_cli.warrant.hash import policy_hash
from sigil_hook_cli.warrant.keys import BLOCKS
from sigil_hook_cli.warrant.model import WarrantError
from sigil_hook_cli.warrant.parse import parse_warrant

SECTIONS = [
    "## tool_calls\nallowed: bash, http\nbash.blocked_commands: mkfs, 'é'\n"
    "http.allowed_hosts: *.example.com\nhttp.method_rules.PUT.deny: true",
    "## custom\ndeny_string: x\ndeny_if.path contains .env\n"
    'allow_only[action=http].url prefix: https\nresponse.deny_string: "a\\n"',
    "## mcp\nallowed_tools: a.b, c*\nblocked_tools: d*\nresponse.http_tools: a.b\n"
    "response.deterministic_ruleset: sof-response-rules-v1",
    "## soft_limits\ndaily_evm_limit_eth: 0.5\ncap.a.max_count: 3\ncap.a.window: day\n"
    "cap.a.action: bash",
    "## evm\nallowed_actions: a\nallowed_chains: 1, 10\ntoken.T.decimals: 6\n"
    "chain_actions:\n  1: a",
    "## execution_limits\nmax_model_spend_usd_per_task: 1.50",
    "## git\nallowed_operations: add, commit\nrequire_approval: commit",
]
WARRANT = "version: 2.3.0\n" + "\n".join(SECTIONS)
KEYS = [(name, key) for name, block in BLOCKS.items() for key in block.keys]
FRAGMENTS = st.text(max_size=3) | st.sampled_from(
    [*"\n\r,:.*#\"' 0-", "## ", "<!--", "-->", "\\ud800", "9" * 5000, "1e999", "true"]
)


def parses_or_names_a_line(data):
    try:
        warrant = parse_warrant(data)
    except WarrantError as error:
        assert 1 <= error.line <= data.count(b"\n") + 1
        assert error.problem.isprintable()
    else:
        assert warrant.hash == policy_hash(warrant.policy)


@given(st.binary())
def test_arbitrary_bytes(data):
    parses_or_names_a_line(data)


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(WARRANT)), st.integers(0, 9), FRAGMENTS), max_size=3))
def test_mutated_warrants(edits):
    text = WARRANT
    for start, length, fragment in edits:
        text = text[:start] + fragment + text[start + length :]
    parses_or_names_a_line(text.encode())


@settings(max_examples=40)
@given(st.sampled_from(["1.0.0", "2.3.0"]), st.lists(FRAGMENTS, max_size=3).map("".join))
def test_any_value_on_every_key(version, value):
    for name, key in KEYS:
        text = f"version: {version}\n## {name}\n{key.replace('*', 'GET')}: {value}"
        parses_or_names_a_line(text.encode())


@given(
    sections=st.permutations(SECTIONS),
    mark=st.sampled_from(["", "\ufeff"]),
    ending=st.sampled_from(["\n", "\r\n", " \t\r\n"]),
    indent=st.text(" \t\u00a0", max_size=5),
    comment=st.sampled_from(["", "# note", "### note", "<!-- a\n## git\n-->"]),
    signature=st.sampled_from([[], ["## Signature", "sigil-sig: abc"]]),
)
def test_layout_keeps_the_hash(sections, mark, ending, indent, comment, signature):
    rows = []
    for row in "\n".join(["version: 2.3.0", *sections]).split("\n"):
        rows += [row if row.startswith("##") else indent + row, comment]
    text = mark + ending.join(rows + signature)
    assert parse_warrant(text.encode()).hash == parse_warrant(WARRANT.encode()).hash
