"""One folder for each host, with all that is particular to it.

Each has `payload.py` and `answers.py`. One that `install` can register has `installer.py`, and
one whose hook an agent could switch off has `protection.py`. The modules beside the folders hold
what several hosts share, and find a host's part by its name.
"""
