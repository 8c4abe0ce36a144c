"""Other people's test vectors, which live beside the checkout and are never copied into it."""

import json
from pathlib import Path

import pytest

VECTORS = Path(__file__).resolve().parents[3] / "shared" / "vectors"


def vector_path(name):
    """The path of a vector file or folder. Skips the calling test or module if there is none."""
    if not VECTORS.is_dir():
        pytest.skip("the public vectors are not in ../shared/vectors", allow_module_level=True)
    return VECTORS / name


def load_vectors(name):
    return json.loads(vector_path(name).read_bytes())
