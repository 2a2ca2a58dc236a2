"""Search over approved content and recorded episodes."""
