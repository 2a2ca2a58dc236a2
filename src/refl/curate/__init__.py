"""Keeping the store small. It proposes; only episodes, which nobody reviewed, does it move."""
