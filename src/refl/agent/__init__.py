"""`Agent`: a conversation with a model, on top of approved memory."""
