"""Hypothesis strategies for JSON."""

from hypothesis import strategies as st


def _nested(leaves):
    def containers(inner):
        return st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=6), inner, max_size=4)

    return st.recursive(leaves, containers, max_leaves=12)


_plain = st.none() | st.booleans() | st.text(max_size=12) | st.integers(1 - 2**53, 2**53 - 1)
canon_values = _nested(_plain)
json_values = _nested(_plain | st.floats(allow_nan=False, allow_infinity=False))
