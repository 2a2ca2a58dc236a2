def enforce() -> None:
    """Add, change or remove a lesson's rule."""
