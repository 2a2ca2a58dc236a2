"""Attempts at a task until its check passes, staged as a skill and a lesson."""
