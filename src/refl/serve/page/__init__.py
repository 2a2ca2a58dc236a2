"""The review page: its files, the routes that only it needs, and `refl review --web`."""
