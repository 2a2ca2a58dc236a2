"""The documented import path of `refl.hosts.transcripts`."""

from refl.hosts.transcripts import read_transcripts

__all__ = ["read_transcripts"]
