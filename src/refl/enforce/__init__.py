"""A lesson's rules: what they say, and whether a call breaks one. The hook imports this."""
