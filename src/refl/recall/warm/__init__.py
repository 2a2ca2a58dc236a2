"""The index in a long-lived process's memory, where a search needs no database and no git."""
