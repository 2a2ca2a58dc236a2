"""The OpenAPI document: FastAPI's, with what the guard adds to every route."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi.routing import iter_route_contexts

from refl.serve import limits
from refl.serve.errors import Error
from refl.serve.guard import GuardedRoute
from refl.serve.service import service_of

_WHO = {
    "agent": "an agent's key",
    "reviewer": "a reviewer's key",
    "either": "any key",
    "operator": "a reviewer's key that has no user",
}
_OF_ANY = {503: "The store or the database cannot be used just now."}
_OF_GUARDED = {
    401: "The key is missing, wrong or revoked.",
    403: "The key has another role, or acts for another user.",
    404: "There is no such thing, or it is another user's.",
    409: "The store is not in the state that the request was made for.",
    422: "The request cannot be read, or refl refuses what it asks.",
    429: "Too many requests. `Retry-After` says how many seconds to wait.",
}
_OF_BODIES = {413: "The body, or the batch, is over its limit."}
_ERROR = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
_PAGE_HEADERS = {
    name: {"description": description, "schema": {"type": "string"}}
    for name, description in {
        "Link": '`<URL>; rel="next"`, unless this is the last page.',
        "X-Total-Count": "How many there are on all pages, where that is known.",
    }.items()
}


def document_of(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(
        title=app.title, version=app.version, description=_description(app), routes=app.routes
    )
    components = document["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    components["schemas"]["Error"] = Error.model_json_schema()
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    for route in iter_route_contexts(app.routes):
        if route.include_in_schema and isinstance(guarded := route.original_route, GuardedRoute):
            for method in route.methods or ():
                _complete(document["paths"][route.path_format][method.lower()], guarded.access)
    return document


def _complete(operation: dict[str, Any], access: str) -> None:
    responses, errors = operation["responses"], dict(_OF_ANY)
    if responses.pop("422", None):
        errors[422] = _OF_GUARDED[422]
    if access != "anyone":
        errors |= _OF_GUARDED
        operation["security"] = [{"key": []}]
        needs = f"Needs {_WHO[access]}."
        operation["description"] = f"{operation.get('description', '')}\n\n{needs}".strip()
    if "requestBody" in operation:
        errors |= _OF_BODIES
    if any(each["name"] == "after" for each in operation.get("parameters", ())):
        responses["200"]["headers"] = _PAGE_HEADERS
    for status, description in sorted(errors.items()):
        responses.setdefault(str(status), {"description": description, "content": _ERROR})


def _description(app: FastAPI) -> str:
    most = service_of(app).limits
    rates = most.rate, most.user_rate, most.failed_rate
    of_key, of_user, of_failed = (f"{each:,}" if each else "any number" for each in rates)
    return (
        "Agents publish sessions, propose memories and recall what was approved. Reviewers decide. "
        "A key with a user acts for that user alone.\n\n"
        f"A body is JSON of at most {most.body_bytes:,} bytes and {most.json_values:,} values, "
        f"nested at most {limits.JSON_DEPTH} deep. A batch has at most {most.batch:,} decisions. "
        f"Requests a minute, in each process: {of_key} for a key, {of_user} for a key with a user, "
        f"and {of_failed} from one address without a valid key."
    )
