"""The content rules. Each module looks for one kind of thing in one file."""
