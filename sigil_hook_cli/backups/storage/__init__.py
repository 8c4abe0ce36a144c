"""The store's parts. `backups/store.py` is the way in."""
