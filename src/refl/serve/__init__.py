"""`refl serve`: the HTTP API, its workers and the review page."""

from importlib.util import find_spec

from refl.errors import BadInput

_NEEDED = ("fastapi", "uvicorn", "httptools", "prometheus_client")


def require_extra() -> None:
    """Call it before importing any module here but `keys`, `limits` and `callers`."""
    if missing := [name for name in _NEEDED if not find_spec(name)]:
        raise BadInput(
            f"Serving needs {missing[0]}, which is not installed",
            "In refl's checkout, run `pip install '.[serve]'`.",
        )
