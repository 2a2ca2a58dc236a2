"""Finding, without a text model, the words of a user turn that should outlast the session."""
