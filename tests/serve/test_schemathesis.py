"""Generated requests to every documented route. SCHEMATHESIS_EXAMPLES=200 searches for longer."""

import os
from collections.abc import Mapping

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from refl.serve.jobs.publishing import Publisher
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
def served(store, monkeypatch):
    async def as_it_is(self, job, seconds):  # no worker runs, so each wait would last to its end
        return job

    monkeypatch.setattr(Publisher, "finished", as_it_is)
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
            real = dict.fromkeys(("user", "user_id"), user)
            real["request_id"] = ids["session"]
            real["sha256"] = store.show(ids["pending"]).sha256
            reals = [real | {"id": id} for id in ids.values()] if "{id}" in route.path else [real]
            operation, keys = schema[route.path][route.method], keys_for(served, route, user)
            statuses = fuzz(operation, served.url, session, keys, reals)
            assert statuses - {401, 403, 404}, f"nothing got through to {route}"


def keys_for(served, route, user):
    roles = {"agent": ["agent"], "either": ["agent", "reviewer"]}.get(route.access, ["reviewer"])
    users = [None] if route.access == "operator" else [None, user]
    return [served.key(role, each) for role in roles for each in users]


def fuzz(operation, url, session, keys, reals):
    """Each case goes as it was generated, and with each set of real values. Gives the statuses."""
    statuses = set()

    @settings(
        max_examples=EXAMPLES or 10,
        derandomize=not EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],  # requests change the store, so a failure cannot be shrunk
        suppress_health_check=list(HealthCheck),
    )
    @given(
        st.one_of(*map(operation.as_strategy, schemathesis.GenerationMode)), st.sampled_from(keys)
    )
    def attempt(case, key):
        case.headers["Authorization"] = f"Bearer {key}"
        for real in ({}, *reals):
            for part in (case.path_parameters, case.query, case.body):
                if isinstance(part, Mapping):
                    part.update({name: real[name] for name in real if name in part})
            response = case.call_and_validate(url, session, checks=CHECKS, timeout=120)
            statuses.add(response.status_code)

    attempt()
    return statuses
