"""The rules of a Warrant, one module a block. A check raises `Denial` or returns."""
