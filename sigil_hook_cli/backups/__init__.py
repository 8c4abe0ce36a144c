"""Saves what a call is about to destroy, and puts it back."""
