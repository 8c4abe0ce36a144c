"""Other people's test vectors, which live beside the checkout and are never copied into it."""

import json
import os
from pathlib import Path

import pytest

VECTORS = Path(__file__).resolve().parents[3] / "shared" / "vectors"


def lacking(reason):
    """Skip the calling test or module, or fail it where every test must run."""
    if os.environ.get("SIGIL_TEST_ALL"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason, allow_module_level=True)


def vector_path(name):
    """The path of a vector file or folder."""
    if not VECTORS.is_dir():
        lacking("the public vectors are not in ../shared/vectors")
    return VECTORS / name


def load_vectors(name):
    return json.loads(vector_path(name).read_bytes())
