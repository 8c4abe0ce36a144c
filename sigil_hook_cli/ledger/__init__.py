"""The record of every decision, with the counters and holds that decisions spend (SQLite)."""
