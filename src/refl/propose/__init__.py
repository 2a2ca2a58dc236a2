"""Staging changes for review. Nothing here can decide."""
