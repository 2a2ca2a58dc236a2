def report() -> None:
    """Show whether the lessons help."""
