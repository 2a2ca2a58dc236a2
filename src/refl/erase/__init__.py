"""`refl purge`: erasing an entry, a session or a user from everything but git's history."""
