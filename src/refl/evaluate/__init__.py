"""Running checks in a sandbox: on a pending change, and on the past."""
