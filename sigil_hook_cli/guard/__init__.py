"""What a call would really do: shell text, then effects, then rules. Nothing is ever run."""
