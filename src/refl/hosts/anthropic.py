"""The documented import path of `refl.adapters.anthropic`."""

from refl.adapters.anthropic import AsyncMemoryTool, MemoryTool

__all__ = ["AsyncMemoryTool", "MemoryTool"]
