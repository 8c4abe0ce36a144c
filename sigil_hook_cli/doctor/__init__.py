"""Finding out whether the hook really protects this user, and what to do if it does not."""
