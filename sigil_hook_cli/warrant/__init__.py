"""The Warrant: reading it, hashing it and applying it. Nothing here does I/O."""
