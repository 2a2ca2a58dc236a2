"""Review, trace and undo the memories and skills that AI agents write."""

from refl.errors import BadInput, Blocked, Conflict, Failed, ReflError
from refl.version import __version__ as __version__

TYPE_CHECKING = False  # importing typing would slow the git hook by a sixth
if TYPE_CHECKING:
    from refl.agent.agent import Agent
    from refl.api import Store
    from refl.api.proposer import Proposer

__all__ = ["Agent", "BadInput", "Blocked", "Conflict", "Failed", "Proposer", "ReflError", "Store"]
_MODULES = {"Agent": "refl.agent.agent", "Proposer": "refl.api.proposer", "Store": "refl.api"}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that importing one submodule stays cheap.
    if name in _MODULES:
        from importlib import import_module

        return getattr(import_module(_MODULES[name]), name)
    raise AttributeError(f"module 'refl' has no attribute {name!r}")
