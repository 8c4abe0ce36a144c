"""All that a decision reads from the machine. Each answer is bounded, and recorded for replay."""
