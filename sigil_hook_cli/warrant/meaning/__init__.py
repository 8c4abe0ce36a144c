"""What a restricting entry plainly means, where that is more than Sigil's format reads.

The local authority tries an entry as written, and then as it is meant. So a meaning only adds
denials and holds, and no allow list is read through here. It rests on the hashed policy alone,
never on quotes or layout, because the ledger keeps one Warrant for each hash.
"""
