"""The page's own files. They hold nothing of the store, so they need no key."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response

from refl.serve.errors import not_found
from refl.serve.guard import router_for
from refl.serve.page.link import Links
from refl.serve.replies import reply

router = router_for("anyone", include_in_schema=False)

_FOLDER = Path(__file__).parents[1] / "static"
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    *(f"{what} 'none'" for what in ("base-uri", "form-action", "frame-ancestors")),
    # With no policy allowed, no string can become markup or a script.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",  # so that an upgrade never mixes old modules with new
}


@router.get("/")
async def page(request: Request) -> Response:
    return _file(request, "index.html")


@router.get("/page/way-in")
async def way_in(request: Request) -> Response:
    return reply({"by_link": Links.of(request.app) is not None})


@router.get("/page/{name:path}")
async def file(request: Request, name: str) -> Response:
    if name not in _files() or name.endswith(".html"):
        raise not_found("file", "The review page is at /.")
    return _file(request, name)


def _file(request: Request, name: str) -> Response:
    data, tag = _files()[name]
    headers = _HEADERS | {"ETag": tag}
    if request.headers.get("if-none-match") == tag:
        return Response(status_code=304, headers=headers)
    return Response(data, headers=headers, media_type=_TYPES[Path(name).suffix])


@cache
def _files() -> dict[str, tuple[bytes, str]]:
    """Each with its tag. A request's words are looked up here, and never become a path."""
    found = {each: each.read_bytes() for each in _FOLDER.rglob("*") if each.suffix in _TYPES}
    return {
        path.relative_to(_FOLDER).as_posix(): (data, f'"{sha256(data).hexdigest()[:16]}"')
        for path, data in found.items()
    }
