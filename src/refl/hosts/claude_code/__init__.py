"""`refl hook claude-code`. It runs on every prompt and tool call, so it imports late."""
