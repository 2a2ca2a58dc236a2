"""The command line: a module for each command, which parses, calls the Store and prints."""
