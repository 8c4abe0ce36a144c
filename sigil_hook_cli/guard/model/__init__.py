"""The terms in which every language is read: text, alternatives, variables, processes, effects.

Nothing here knows a language, and nothing here touches the disk.
"""
