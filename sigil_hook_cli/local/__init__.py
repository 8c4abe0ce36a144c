"""The built-in authority: the operator's Warrant, applied on this machine."""
