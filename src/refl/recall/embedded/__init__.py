"""Recorded turns and counts in local state, for a store that has no database."""
