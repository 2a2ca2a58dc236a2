"""Review, trace and undo the memories and skills that AI agents write."""

from typing import TYPE_CHECKING, Any

from refl.errors import BadInput, Conflict, Failed, ReflError

if TYPE_CHECKING:
    from refl.api import Store

__version__ = "0.1.0"
__all__ = ["BadInput", "Conflict", "Failed", "ReflError", "Store"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that importing one submodule stays cheap.
    if name == "Store":
        from refl.api import Store

        return Store
    raise AttributeError(f"module 'refl' has no attribute {name!r}")
