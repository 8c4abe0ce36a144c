"""What a valid Warrant gets wrong. The hook imports only `traps` and what that needs."""
