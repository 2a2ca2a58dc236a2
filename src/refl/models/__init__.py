"""Models behind one small interface: llama.cpp, OpenAI-compatible endpoints and commands."""
