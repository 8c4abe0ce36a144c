"""Byte formats: strict JSON, canonical forms, JWS and URLs. Nothing here does I/O."""
