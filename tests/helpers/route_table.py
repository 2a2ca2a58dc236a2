"""A service in which Ann has one of everything, for tests that try every route."""

from dataclasses import dataclass

from fastapi.routing import iter_route_contexts

from publishing import drain
from service import ok
from suggesting import offer, suggestion
from support import chat

USER, SECRET = "ann", "quince"  # the word is in all that she said


@dataclass
class Route:
    method: str
    path: str
    access: str
    operation: dict  # from the OpenAPI document; empty if it is left out of that

    def __str__(self):
        return f"{self.method} {self.path}"


def routes_of(served):
    paths = ok(served.client().get("/openapi.json"))["paths"]
    return [
        Route(method, path, each.original_route.access, paths.get(path, {}).get(method.lower(), {}))
        for each in iter_route_contexts(served.app.routes)
        for path in [each.path_format]
        for method in sorted(each.methods)
    ]


def fill(store, served, user=USER):
    """Gives the id of each of the user's things, by what it is."""
    session = chat(f"From now on, always reply with a {SECRET} emoji.", user_id=user)
    ids = {"session": ok(served.agent().post("/v1/sessions", json=session), 202)["id"]}
    drain(store)
    for name, text in [
        ("approved", f"Grows {SECRET} trees."),
        ("rejected", f"Sells {SECRET} paste at the market."),
        ("pending", f"Never run {SECRET} deploy."),
    ]:
        ids[name] = store.remember(text, user).staged[0].id
    store.approve(ids["approved"])
    store.reject(ids["rejected"], reason=SECRET)
    ids["suggestion"] = offer(store, suggestion(f"Dries {SECRET} peel.", user=user))[0].id
    return ids
