"""Other agents' own files: connecting a host, importing from it and exporting to it."""
