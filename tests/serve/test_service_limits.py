import http.client
import json
from contextlib import suppress

import pytest

from refl.serve import limits
from refl.serve.limits import Limits
from refl.serve.rates import Rates
from service import in_thread, ok


@pytest.fixture
def strict(store):
    with in_thread(store, limits=Limits(1000, 2, rate=3, user_rate=2, failed_rate=2)) as served:
        yield served


def answer_before_any_body(served, headers):
    connection = http.client.HTTPConnection(served.url.removeprefix("http://"), timeout=60)
    try:
        connection.putrequest("POST", "/v1/memories")
        for header in headers.items():
            connection.putheader(*header)
        connection.endheaders()
        return connection.getresponse().status
    finally:
        connection.close()


def test_the_key_and_the_stated_size_are_checked_before_the_body_comes(strict):
    def status(role, size):
        key = strict.key(role) if role else "wrong"
        headers = {"Authorization": f"Bearer {key}", "Content-Length": size}
        return answer_before_any_body(strict, headers)

    assert [status(None, 10), status("reviewer", 10), status("agent", 1001)] == [401, 403, 413]


def test_a_chunked_body_has_the_same_limit(strict):
    def chunks(size):
        yield b'{"query": "tea"}'
        yield b" " * (size - 16)

    ok(strict.agent().post("/v1/recall", content=chunks(1000)))
    assert (
        "1,000 bytes" in ok(strict.agent().post("/v1/recall", content=chunks(1001)), 413)["message"]
    )


def test_headers_have_a_limit_and_a_large_body_is_not_taken_for_them(served, agent):
    with suppress(ConnectionError):  # it may be closed while the rest is on its way
        assert answer_before_any_body(served, {"Padding": "x" * 20 * limits.HEAD_BYTES}) == 400
    ok(agent.post("/v1/recall", content=b'{"query": "tea"}' + b" " * 20 * limits.HEAD_BYTES))


def test_values_are_counted_and_the_commas_of_a_text_are_not(agent):
    many = Limits().json_values + 1
    for body in ([0] * many, [""] * 3 * many, dict.fromkeys(map(str, range(many)), "\\")):
        assert "values" in ok(agent.post("/v1/recall", json=body), 413)["message"]
    ok(agent.post("/v1/memories", json={"quote": "\\", "text": '",' * many}))


def test_a_batch_has_a_limit(strict):
    batch = {"approve": [{"id": "a"}], "reject": [{"id": "b"}, {"id": "c"}]}
    assert "at most 2" in ok(strict.reviewer().post("/v1/decisions", json=batch), 413)["message"]


def test_bodies_that_cannot_be_taken_are_refused_with_the_cause(store, agent):
    for body, cause in [
        (b"", "body: Field required"),
        (b'{"text": ', "not JSON"),
        (b'{"text": "caf\xe9"}', "not JSON"),
        (b'{"text": "Tea.", "importance": NaN}', "NaN"),
        (b'{"text": "Tea.", "importance": ' + b"9" * 5000 + b"}", "not JSON"),
        (b"[" * 65 + b"]" * 65, "nested"),
        (b"[" * 100_000, "nested"),
        (b'["Tea."]', "body: "),
        (b'{"text": "Tea.", "user": " "}', "user: "),
        (b'{"text": "Tea.", "user": "ann\\u0000"}', "user: "),
        (b'{"text": "Tea.", "user": "ann\\ud800"}', "user: "),
        (b'{"text": "Tea.", "type": "tea"}', "no type 'tea'"),
        (json.dumps({"text": "x" * 2**19}), "text: "),
        (json.dumps({"text": "é" * 200_000}), "larger than the limit"),
    ]:
        refusal = ok(agent.post("/v1/memories", content=body), 422)
        assert set(refusal) == {"error", "message", "next_step"}
        assert cause in refusal["message"]
        assert len(refusal["message"]) < 300
    assert store.pending() == []


def test_a_parameter_that_would_be_ignored_is_refused(store, agent, reviewer):
    ok(agent.post("/v1/memories?user=ann", json={"text": "Likes tea."}), 422)
    assert "limit, q, session" in ok(reviewer.get("/v1/changes?usr=ann"), 422)["next_step"]
    assert store.pending() == []


def test_text_is_taken_as_clients_send_it(backend, agent):
    for number, (body, text) in enumerate(
        [
            ('{"text": "Thé \\ud83d\\ude00 \\ud83d \\u0000."}'.encode(), "Thé 😀 \ufffd \ufffd."),
            ('{"text": "Rum, à Lyon."}'.encode("utf-8-sig"), "Rum, à Lyon."),
            (
                '{"text": "Gin [{}]."}'.replace("[{}]", "[" * 99).encode("utf-16"),
                f"Gin {'[' * 99}.",
            ),
        ]
    ):
        headers = {"Content-Type": "application/x-www-form-urlencoded"} if number else {}
        staged = ok(agent.post("/v1/memories", content=body, headers=headers))["staged"]
        assert staged[0]["text"] == text


def test_each_key_has_its_own_rate_and_failures_lock_no_key_out(strict):
    strict.app.state.service.rates = Rates(clock=lambda: 0)

    def statuses(client):
        return [client.get("/v1/me").status_code for _ in range(4)]

    assert statuses(strict.client("wrong")) == [401, 401, 429, 429]
    assert statuses(strict.agent("ann")) == [200, 200, 429, 429]
    assert statuses(agent := strict.agent()) == [200, 200, 200, 429]
    assert agent.get("/v1/me").headers["retry-after"] == "20"
    ok(strict.client().get("/health"))


def test_a_rate_refills_evenly_and_no_further_than_a_minutes_worth():
    now = 0
    rates = Rates(lambda: now)
    assert [rates.wait_for("a", 2) for _ in range(3)] == [0, 0, 30]
    now = 30
    assert [rates.wait_for("a", 2) for _ in range(2)] == [0, 30]
    now = 3000
    assert [rates.wait_for("a", 2) for _ in range(3)] == [0, 0, 30]
    assert rates.wait_for("a", 0) == 0
