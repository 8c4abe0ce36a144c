"""The operator's choices: one TOML file, the flags that beat it, and three variables."""
