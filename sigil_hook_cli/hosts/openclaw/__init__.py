"""OpenClaw, and NemoClaw, which runs it in a sandbox."""
