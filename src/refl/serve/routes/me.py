"""Trying a key."""

from starlette.responses import Response

from refl.serve import shapes
from refl.serve.agents import AsAgent
from refl.serve.guard import router_for
from refl.serve.replies import reply

router = router_for("either", prefix="/v1", tags=["Operate"])


@router.get("/me", response_model=shapes.Me)
async def me(call: AsAgent) -> Response:
    """Whose key this is."""
    return reply(call.caller)
