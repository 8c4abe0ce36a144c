"""What every part shares: verdicts and their codes, flags, and the text that the agent reads."""
