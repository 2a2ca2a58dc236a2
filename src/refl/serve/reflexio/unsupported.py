"""Every other call of Reflexio's."""

from starlette.responses import Response

from refl.serve.errors import Refusal
from refl.serve.reflexio.calls import router_of

router = router_of("either", include_in_schema=False)


@router.api_route("/{call:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"])
async def unsupported() -> Response:
    """An error status, since the answers of many of these calls have no field for a failure."""
    raise Refusal(
        501,
        "refl does not support this call of Reflexio's",
        "/openapi.json lists those that it does.",
        code="not_supported",
        success=False,
    )
