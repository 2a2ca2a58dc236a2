"""Guards around a store: the pre-commit hook, and the checks that CI makes."""
