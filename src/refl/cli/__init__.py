"""The command line: each command parses, calls the Store and prints."""
