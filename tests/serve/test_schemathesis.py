"""Generated requests to every documented route. SCHEMATHESIS_EXAMPLES=200 searches for longer."""

import os
from urllib.parse import quote

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from refl.serve.limits import Limits
from route_table import USER, fill, routes_of
from service import in_thread, ok

EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", 0))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def served(store):
    with in_thread(store, limits=Limits(rate=0, user_rate=0)) as served:
        yield served


def test_the_document_is_valid_and_loads_nothing(served):
    client = served.client()
    document = ok(client.get("/openapi.json"))
    schemathesis.openapi.from_dict(document).validate()
    for route in routes_of(served):
        assert not route.operation or ("security" in route.operation) == (route.access != "anyone")
    ok(client.get("/docs"), 404)


def test_no_request_gets_a_server_error_or_an_undocumented_answer(backend, store, served):
    schema = schemathesis.openapi.from_dict(ok(served.client().get("/openapi.json")))
    routes = [each for each in routes_of(served) if each.operation]
    with requests.Session() as session:
        session.trust_env = False
        for number, route in enumerate(routes):
            if number == 0 or routes[number - 1].method != "GET":  # it may have used them up
                user = f"{USER}{number}"
                ids = fill(store, served, user)
            real = {
                "user": user,
                "user_id": user,
                "sha256": store.show(ids["pending"]).sha256,
            }
            fuzz(
                schema[route.path][route.method],
                served,
                session,
                keys_for(served, route, user),
                real,
                ids,
            )


def keys_for(served, route, user):
    roles = {"agent": ["agent"], "either": ["agent", "reviewer"]}.get(route.access, ["reviewer"])
    users = [None] if route.access == "operator" else [None, user]
    return [served.key(role, each) for role in roles for each in users]


def fuzz(operation, served, session, keys, real, ids):
    def send(case, key, id):
        if id:
            for part in (case.path_parameters, case.query, case.body):
                if isinstance(part, dict):
                    part.update({name: real[name] for name in real if name in part})
            if "id" in (case.path_parameters or ()):
                case.path_parameters["id"] = quote(id)
        case.headers["Authorization"] = f"Bearer {key}"
        case.call_and_validate(served.url, session, checks=CHECKS)

    modes = [operation.as_strategy(mode) for mode in schemathesis.GenerationMode]

    @settings(
        max_examples=EXAMPLES or 12,
        derandomize=not EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],  # requests change the store, so a failure cannot be shrunk
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(modes), st.sampled_from(keys), st.sampled_from([*ids.values(), None, None]))
    def attempt(case, key, id):
        send(case, key, id)

    attempt()
