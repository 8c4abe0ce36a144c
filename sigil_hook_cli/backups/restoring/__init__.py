"""Chooses a backup, compares it with the disk, and puts it back."""
