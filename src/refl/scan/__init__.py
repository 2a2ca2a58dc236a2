"""Checks on content."""
