import pytest

from sigil_hook_cli.results.frame import MAX_BYTES
from sigil_hook_cli.sdk import ProjectionError, project_call_tool_result
from tests.support.response_policy import texts


def nested(depth):
    return 1 if depth == 1 else [nested(depth - 1)]


def test_records_and_their_order():
    resource = {"_meta": None, "text": "t", "uri": "u"}
    link = {"type": "resource_link", "size": 1.0, "name": "n", "uri": "u"}
    blocks = [{"annotations": {}, "type": "resource", "resource": resource}, link]
    projection = project_call_tool_result({"_meta": {"b": 1, "a": 2}, "content": blocks})
    assert [(record.path, record.value) for record in projection.records] == [
        ("/content/0/resource/uri", "u"),
        ("/content/0/resource/text", "t"),
        ("/content/0/resource/_meta", "null"),
        ("/content/0/annotations", "{}"),
        ("/content/1/uri", "u"),
        ("/content/1/name", "n"),
        ("/content/1/size", "1"),
        ("/_meta", '{"a":2,"b":1}'),
    ]
    assert all(projection.frame[x.start : x.end] == x.raw for x in projection.records)


REFUSALS = {
    "evaluator_failure": [
        [],
        {},
        texts(extra=1),
        texts(isError=1),
        texts("\ud800"),
        texts(structuredContent=float("inf")),
        texts(structuredContent={1: 2}),
    ],
    "nesting_limit": [texts(structuredContent=nested(16)), {"_meta": nested(5000 // 10)}],
    "unsupported_binary_result": [
        {"content": [block]}
        for block in (
            "text",
            {"type": ["text"]},
            {"type": "image", "data": ""},
            {"type": "text"},
            {"type": "text", "text": 1},
            {"type": "text", "text": "", "more": ""},
            {"type": "resource", "resource": {"uri": "", "text": "", "blob": ""}},
            {"type": "resource", "resource": 5},
        )
    ],
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_refusals(reason):
    for result in REFUSALS[reason]:
        with pytest.raises(ProjectionError, match=reason):
            project_call_tool_result(result)


def test_the_limits_themselves_pass():
    project_call_tool_result(texts(structuredContent=nested(15)))
    assert len(project_call_tool_result(texts("x" * (MAX_BYTES - 51))).frame) == MAX_BYTES
    with pytest.raises(ProjectionError, match="projection_limit"):
        project_call_tool_result(texts("x" * (MAX_BYTES - 50)))
