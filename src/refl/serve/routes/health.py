"""For a load balancer or a supervisor."""

from starlette.responses import Response

from refl.serve.guard import router_for
from refl.serve.replies import reply

router = router_for("anyone", tags=["Operate"])


@router.get("/health")
async def live() -> Response:
    """The process answers. It looks at nothing else."""
    return reply({"status": "ok"})
