"""Every route says whom it is for, and checks that before its body is read."""

from collections.abc import Callable, Coroutine
from typing import Any, ClassVar, Literal, cast

from fastapi import APIRouter
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response

from refl.serve.bodies import LimitedRequest
from refl.serve.callers import SCOPE_KEY, Caller, Role
from refl.serve.errors import Refusal
from refl.serve.service import Service, service_of
from refl.text import one_line

# `anyone` needs no key. `either` takes both roles. `operator` is a reviewer who has no user.
Access = Role | Literal["anyone", "either", "operator"]


class GuardedRoute(APIRoute):
    access: ClassVar[Access]

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, access = super().get_route_handler(), self.access
        options = {each.alias for each in get_flat_params(self.dependant)}
        options -= self.param_convertors.keys()
        is_strict = self.path.startswith("/v1/")  # another product's routes follow its rules

        async def guarded(request: Request) -> Response:
            if access != "anyone":
                _admit(request, access)
            if is_strict and request.scope["query_string"]:
                _require_known(request, options)
            return await handle(LimitedRequest(request.scope, request.receive))

        return guarded


def router_for(access: Access, **options: Any) -> APIRouter:
    """`options` are those of FastAPI's `APIRouter`. The app takes no other kind of router."""
    route_class = type("GuardedRoute", (GuardedRoute,), {"access": access})
    return APIRouter(route_class=route_class, **options)


def caller_of(request: Request) -> Caller:
    return cast(Caller, request.scope[SCOPE_KEY])


def acting_for(caller: Caller, named: str | None) -> str | None:
    """The user of a request that names this one, or none."""
    named = named if named is None else named.strip()
    if named == "":
        raise Refusal(422, "The user's name is empty", "Give a name, or leave it out.")
    if caller.user and named not in (None, caller.user):
        raise Refusal(403, "This key acts for one user, and that is another", "Leave `user` out.")
    return caller.user or named


def _admit(request: Request, access: Access) -> None:
    service = service_of(request.app)
    caller = request.scope[SCOPE_KEY] = _identified(request, service)
    rate = service.limits.user_rate if caller.user else service.limits.rate
    _count(service, caller.id, rate, "requests")
    role = "reviewer" if access == "operator" else access
    if role not in ("either", caller.role):
        raise Refusal(
            403,
            f"This route is for the role {role}, and this key has the role {caller.role}",
            f"Use a key made by `refl keys add NAME --role {role}`.",
        )
    if access == "operator" and caller.user:
        raise Refusal(403, "This route covers every user", "Use a reviewer's key that has no user.")


def _identified(request: Request, service: Service) -> Caller:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    token = token.strip() if scheme.lower() == "bearer" else ""
    if token and (caller := service.identify(token)):
        # No other site can make a browser send a token, so `curl -d` need not name its type.
        MutableHeaders(scope=request.scope)["content-type"] = "application/json"
        return caller
    # Only failures are counted, so that one client behind a shared address locks no other out.
    address = request.client.host if request.client else ""
    _count(service, f"from {address}", service.limits.failed_rate, "requests without a valid key")
    raise Refusal(
        401,
        "The key is wrong, or was revoked" if token else "The request has no key",
        "Send `Authorization: Bearer KEY`. `refl keys add` makes a key.",
        headers={"WWW-Authenticate": "Bearer"},
    )


def _require_known(request: Request, options: set[str]) -> None:
    """Ignoring `?user=` would share a lesson, and ignoring `?dryrun=1` would erase."""
    if unknown := request.query_params.keys() - options:
        raise Refusal(
            422,
            f"This route has no parameter {one_line(min(unknown), 80)!r}",
            f"It takes: {', '.join(sorted(options))}." if options else "It takes none in its URL.",
        )


def _count(service: Service, who: str, rate: int, what: str) -> None:
    if seconds := service.rates.wait_for(who, rate):
        raise Refusal(
            429,
            f"The limit is {rate:,} {what} a minute",
            f"Try again in {seconds} s.",
            headers={"Retry-After": str(seconds)},
        )
