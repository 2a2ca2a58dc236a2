"""What agents call: Claude Code's hooks, the MCP server and SDK adapters. None can approve."""
