"""From transcripts to proposals. Nothing here can approve."""
