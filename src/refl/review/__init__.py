"""The gate: propose, approve, refresh, roll back. Nothing here needs a model."""
