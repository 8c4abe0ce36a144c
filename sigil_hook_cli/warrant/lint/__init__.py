"""What a valid Warrant gets wrong. The hook imports `traps`, and only for one that is not plain."""
