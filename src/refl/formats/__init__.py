"""Readers and writers for skills, memories and transcripts."""
