def check() -> None:
    """Run the approved rules."""
