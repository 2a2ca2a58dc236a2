"""Warnings that do not stop the work. They reach stderr unless logging is configured."""

from refl.text import visible


def notify(message: str) -> None:
    import logging  # slow to import, and most runs have nothing to say

    logging.getLogger("refl").warning("refl: %s", visible(message), stacklevel=2)
