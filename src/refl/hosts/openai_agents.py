"""The documented import path of `refl.adapters.openai_agents`."""

from refl.adapters.openai_agents import Session

__all__ = ["Session"]
