import json

import pytest

from sigil_hook_cli.formats import canon
from tests.support.vectors import vector_path

FILES = sorted(vector_path("canon").glob("*.json"))


def test_all_sixteen_are_there():
    assert len(FILES) == 16


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_vector(file):
    vector = json.loads(file.read_bytes(), parse_int=lambda n: -0.0 if n == "-0" else int(n))
    if vector.get("expectError"):
        with pytest.raises(canon.CanonError):
            canon.encode(vector["input"])
    else:
        assert canon.encode(vector["input"]).hex() == vector["canonicalHex"]
        assert canon.digest(vector["input"]) == vector["sha256"]
