"""The PostgreSQL side of recall."""
