"""What agents call: the hook, its worker, MCP and the SDKs. None of it can decide."""
