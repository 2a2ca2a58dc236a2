"""Review, trace and undo the memories and skills that AI agents write."""

from refl.errors import BadInput, Blocked, Conflict, Failed, ReflError

TYPE_CHECKING = False  # importing typing would slow the git hook by a sixth
if TYPE_CHECKING:
    from refl.api import Store
    from refl.chat.agent import Agent

__version__ = "0.1.0"
__all__ = ["Agent", "BadInput", "Blocked", "Conflict", "Failed", "ReflError", "Store"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that importing one submodule stays cheap.
    if name == "Store":
        from refl.api import Store

        return Store
    if name == "Agent":
        from refl.chat.agent import Agent

        return Agent
    raise AttributeError(f"module 'refl' has no attribute {name!r}")
