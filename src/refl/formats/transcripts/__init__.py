"""Readers for agents' transcripts. `detect.read_transcripts` picks the right one."""
