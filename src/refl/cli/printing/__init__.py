"""Lines of output that several commands share."""
