"""What a session teaches beyond the user's plain statements. Each watcher sees every turn once."""
