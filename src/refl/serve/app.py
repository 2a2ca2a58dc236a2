"""Putting the service together."""

from collections.abc import Iterator, Sequence
from importlib import import_module

from fastapi import APIRouter, FastAPI
from fastapi.routing import iter_route_contexts

from refl.api import Store
from refl.serve import errors
from refl.serve.guard import GuardedRoute
from refl.serve.keys import Keys
from refl.serve.limits import Limits
from refl.serve.observing import Observing
from refl.serve.parts import PARTS
from refl.serve.queue_metrics import QueueMetrics
from refl.serve.service import Identify, Service
from refl.version import __version__


def create_app(
    store: Store,
    *,
    limits: Limits | None = None,
    workers: int = 0,
    identify: Identify | None = None,
    parts: Sequence[str] = PARTS,
    routers: Sequence[APIRouter] = (),
) -> FastAPI:
    """An ASGI app for a store, or for a pair of them.

    `identify` takes the place of the store's keys, and `routers` are added to those of `parts`.
    """
    app = FastAPI(
        title="refl",
        version=__version__,
        openapi_url=None,
        redirect_slashes=False,
        # It would hand exceptions' messages, which may quote a user, to any exporter around.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    identify = identify or Keys(store.root).caller_with
    service = Service(store._layout, identify, limits or Limits(), workers)
    app.state.service, app.state.store = service, store
    service.metrics.registry.register(QueueMetrics(service.layout))
    app.add_middleware(Observing, metrics=service.metrics)
    errors.add_handlers(app)
    for router in (*_routers(parts), *routers):
        app.include_router(router)
    for route in iter_route_contexts(app.routes):
        if not isinstance(route.original_route, GuardedRoute):
            raise TypeError(f"{route.path} does not say whom it is for: use `router_for`.")
    return app


def _routers(parts: Sequence[str]) -> Iterator[APIRouter]:
    for module in map(import_module, parts):
        yield from getattr(module, "routers", None) or [module.router]
