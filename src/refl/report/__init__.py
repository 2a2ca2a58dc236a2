"""Whether the lessons help, from what was counted on this machine or in the database."""
