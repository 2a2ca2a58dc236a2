"""For a load balancer, a supervisor, Prometheus and a client's author. No user is named here."""

from collections.abc import Callable
from typing import TypeVar

from anyio import to_thread
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from refl.serve import shapes
from refl.serve.document import document_of
from refl.serve.guard import router_for
from refl.serve.readiness import require_ready
from refl.serve.replies import reply
from refl.serve.service import Service, service_of

T = TypeVar("T")
router = router_for("anyone", tags=["Operate"])


@router.get("/health", response_model=shapes.Health)
async def live() -> Response:
    """The process answers. Nothing else is looked at."""
    return reply({"status": "ok"})


@router.get("/health/ready", response_model=shapes.Health)
async def ready(request: Request) -> Response:
    """The store can be read and the database answers; else 503."""
    await _probing(request, lambda service: require_ready(service.layout))
    return reply({"status": "ok"})


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    """This process's requests, and the depth of the queues, in Prometheus's text format."""
    text = await _probing(request, lambda service: generate_latest(service.metrics.registry))
    return Response(text, media_type=CONTENT_TYPE_LATEST)


@router.get("/openapi.json", include_in_schema=False)
async def openapi(request: Request) -> Response:
    app = request.app
    app.openapi_schema = app.openapi_schema or await _probing(request, lambda _: document_of(app))
    return reply(app.openapi_schema)


async def _probing(request: Request, job: Callable[[Service], T]) -> T:
    """On threads of their own: these need no key, and must also answer when all others are busy."""
    service = service_of(request.app)
    return await to_thread.run_sync(job, service, limiter=service.probes)
