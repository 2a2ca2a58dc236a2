"""Every route of the app's own table, so that a new one is covered by being there."""

import pytest
from fastapi import APIRouter

from refl.serve.app import create_app
from refl.serve.limits import Limits
from route_table import SECRET, USER, fill, routes_of
from service import in_thread, ok
from support import git

OPEN = {"/health", "/health/ready", "/metrics", "/openapi.json"}
OPEN |= {"/", "/page/way-in", "/page/{name}"}  # the review page's own files
# What an agent's key may do, which decides nothing. A new route joins it only by a choice.
OF_AGENTS = {
    "GET /v1/me",
    "GET /v1/sessions/{id}",
    "POST /v1/context",
    "POST /v1/memories",
    "POST /v1/recall",
    "POST /v1/sessions",
    "GET /api/learning_status",
    "GET /api/whoami",
    "POST /api/get_agent_playbooks",
    "POST /api/get_profiles",
    "POST /api/get_user_playbooks",
    "POST /api/publish_interaction",
    "POST /api/search",
    "POST /api/search_agent_playbooks",
    "POST /api/search_profiles",
    "POST /api/search_user_playbooks",
}
ERASING = {"DELETE /v1/users/{user}", "POST /api/clear_user_data"}
UNSUPPORTED = "/api/{call}"  # answers 501 to any key
NOT_TO_BE_EMPTY = ("messages", "role", "content", "approve")
KEYS = [("agent", None), ("agent", "bob"), ("reviewer", None), ("reviewer", "bob")]


@pytest.fixture
def served(store):
    with in_thread(store, limits=Limits(failed_rate=0)) as served:
        yield served


def admits(access, role, user):
    return access in ("either", role) or (access, role, user) == ("operator", "reviewer", None)


def routes_for_users(served):
    routes = (each for each in routes_of(served) if each.path != UNSUPPORTED)
    return [each for each in routes if each.access not in ("anyone", "operator")]


def test_a_route_that_names_no_role_is_refused(store):
    router = APIRouter()
    router.get("/open")(lambda: None)
    with pytest.raises(TypeError, match="/open"):
        create_app(store, routers=[router])


def test_only_the_known_routes_are_open_or_for_agents(served):
    routes = [each for each in routes_of(served) if each.path != UNSUPPORTED]
    assert {each.path for each in routes if each.access == "anyone"} == OPEN
    assert {str(each) for each in routes if admits(each.access, "agent", None)} == OF_AGENTS


def test_no_key_and_each_wrong_role_are_refused_whatever_the_body(backend, served):
    wrong = [served.client(), served.client("refl_wrong")]
    clients = {key: served.client(served.key(*key)) for key in KEYS}
    for route in (each for each in routes_of(served) if each.access != "anyone"):
        refused = [(client, 401) for client in wrong]
        refused += [(clients[key], 403) for key in KEYS if not admits(route.access, *key)]
        for client, status in refused:
            response = client.request(route.method, route.path, content=b"{")
            assert response.status_code == status, f"{route}: {response.text}"


class Requests:
    """For each route, requests that are about Ann: by her name, by her ids, or by her words."""

    def __init__(self, served, store, ids):
        self._schemas = ok(served.client().get("/openapi.json"))["components"]["schemas"]
        self._ids, self._path = ids, store.show(ids["approved"]).paths[0]
        self._sha256 = store.show(ids["pending"]).sha256

    def of(self, route):
        """Each with whether it names her or a thing of hers in its address, or her in its body."""
        body = route.operation.get("requestBody", {}).get("content", {}).get("application/json")
        parameters = route.operation.get("parameters", ())
        queries = {each["name"]: each["schema"] for each in parameters if each["in"] == "query"}
        queries.pop("id", None)  # of a new session, which is the caller's own whatever it is called
        needed = [each["name"] for each in parameters if each["required"]]
        seen = set()
        for id in self._ids.values():
            for user in (USER, None):
                values = self._values(id, user)
                query = self._example({"properties": queries, "required": needed}, values)
                json = self._example(body["schema"], values) if body else None
                path = route.path.format_map(Defaulting(id, user=USER))
                if (key := repr((path, query, json))) not in seen:
                    seen.add(key)
                    is_named = path != route.path or repr(USER) in key
                    yield {"url": path, "params": query, "json": json}, is_named

    def _values(self, id, user):
        words = dict.fromkeys(("query", "q"), f"{SECRET} trees")
        things = {"id": id, "sha256": self._sha256, "path": self._path, "episodes": True}
        things |= {"ids": [id], "request_id": id}
        return words | things | (dict.fromkeys(("user", "user_id"), user) if user else {})

    def _example(self, schema, values):
        """What the schema requires, and all of `values` that it has a place for."""
        if "$ref" in schema:
            return self._example(self._schemas[schema["$ref"].rpartition("/")[2]], values)
        if "anyOf" in schema:
            return self._example(schema["anyOf"][0], values)
        if "enum" in schema:
            return schema["enum"][0]
        if schema.get("type") == "array":
            return [self._example(schema["items"], values)]
        if "properties" not in schema:
            return {"integer": 1, "number": 1, "boolean": True}.get(schema.get("type"), "user")
        return {
            name: values.get(name) or self._example(inner, values)
            for name, inner in schema["properties"].items()
            if name in (*values, *schema.get("required", ()), *NOT_TO_BE_EMPTY)
        }


class Defaulting(dict):
    def __init__(self, default, **known):
        super().__init__(known)
        self._default = default

    def __missing__(self, _):
        return self._default


def test_another_users_key_reads_and_changes_nothing(backend, store, served):
    def state():
        changes = store.pending(user=USER) + store.rejected(user=USER)
        own = [(change.id, change.evidence, change.rejection) for change in changes]
        hits = store.recall(SECRET, user=USER, episodes=True)
        return own, [hit.id for hit in hits], git(store.root, "log", "--", f"*/{USER}/*")

    requests, before = Requests(served, store, fill(store, served)), state()
    routes = routes_for_users(served)
    clients = {role: served.client(served.key(role, "bob")) for role in ("agent", "reviewer")}
    for route in routes:
        for client in (clients[role] for role in clients if admits(route.access, role, "bob")):
            for request, is_named in requests.of(route):
                response = client.request(route.method, **request)
                seen = f"{route} {request}: {response.text}"
                assert response.status_code in ((403, 404) if is_named else range(500)), seen
                assert SECRET not in response.text, seen
                assert str(store.root) not in response.text, seen
    assert state() == before


def test_the_same_requests_get_through_with_the_users_own_key(store, served):
    """Else the test above would pass on requests that no key could make."""
    requests = Requests(served, store, fill(store, served))
    routes = routes_for_users(served)
    suggestion = store.suggestions(USER)[0]
    for route in sorted(routes, key=lambda each: str(each) in ERASING):
        store.restore_suggestion(suggestion)  # taking it, or dropping it, uses it up
        client = served.client(served.key("agent" if route.access == "agent" else "reviewer", USER))
        responses = [client.request(route.method, **request) for request, _ in requests.of(route)]
        assert any(each.is_success or each.status_code == 409 for each in responses), str(route)
        assert not any(str(store.root) in each.text for each in responses), str(route)


def test_nothing_that_an_agent_can_ask_decides_or_shows_what_is_pending(store, served):
    store.remember("Serve medlar jelly with the cheese.")
    requests, agent = Requests(served, store, fill(store, served)), served.agent()
    before = git(store.root, "rev-parse", "HEAD"), store.rejected(), store.pending()
    for route in (each for each in routes_for_users(served) if admits(each.access, "agent", None)):
        for request, _ in requests.of(route):
            text = agent.request(route.method, **request).text
            assert not any(each in text for each in ("medlar", "deploy", str(store.root))), route
    assert (git(store.root, "rev-parse", "HEAD"), store.rejected()) == before[:2]
    assert {each.id for each in store.pending()} >= {each.id for each in before[2]}
