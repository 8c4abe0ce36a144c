"""The effects of literal calls in code that is handed straight to an interpreter."""
