"""`refl hook HOST`. It runs on every prompt and tool call, so it imports late."""
