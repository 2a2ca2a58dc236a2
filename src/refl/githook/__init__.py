"""The pre-commit hook, and the same checks for CI."""
