"""What the readers of Python, JavaScript and the scanned languages share.

Each of them only translates its code into the small language of `tree`, and brings a `Dialect`: a
table of what its library's calls do. The tree is followed here, so scopes, branches, loops and
callbacks are written once. `follow` is the way in.
"""
