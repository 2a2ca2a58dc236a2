import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from publishing import drain
from refl.errors import BadInput
from refl.learn.jobs.publication import publication_of
from service import ok
from support import chat, said, texts, user

FRENCH, METRIC = "Always answer in French.", "Never use imperial units."


def post(client, session, **query):
    return ok(client.post("/v1/sessions", json=session, params=query), 202)


def status(client, job):
    return ok(client.get(f"/v1/sessions/{job['id']}"))


def test_a_session_is_acknowledged_and_then_learned(store, backend, agent):
    response = agent.post("/v1/sessions", json=said(FRENCH, user_id="ann"))
    job = ok(response, 202)
    assert ok(agent.get(response.headers["location"])) == job
    assert job["status"] == "queued" and not store.pending()
    drain(store)
    (change,) = store.pending()
    assert (change.text, change.entry.user) == (FRENCH, "ann")
    assert status(agent, job)["status"] == "done"
    (staged,) = status(agent, job)["staged"]
    assert (staged["id"], staged["state"], staged["summary"]) == (change.id, "pending", FRENCH)
    store.approve(change.id)
    assert status(agent, job)["staged"] == [staged | {"state": "approved"}]
    store.purge(change.id)
    assert FRENCH not in str(status(agent, job))


def test_a_retry_adds_nothing_and_a_longer_version_only_its_new_turns(store, backend, agent):
    short = chat(FRENCH, "Oui.", user_id="ann")
    with ThreadPoolExecutor(4) as clients:
        (id,) = {job["id"] for job in clients.map(post, [agent] * 8, [short] * 8)}
    assert drain(store) == 1
    assert post(agent, short)["status"] == "done"
    longer = post(agent, chat(FRENCH, "Oui.", METRIC, user_id="ann"))
    assert longer["id"] != id and drain(store) == 1
    french, metric = store.pending()
    assert len(french.evidence) == 1
    assert [each["id"] for each in status(agent, longer)["staged"]] == [metric.id]
    assert status(agent, longer)["repeated"] == []


def test_nothing_learned_is_done_and_says_why(store, agent):
    quiet = post(agent, chat("What time is it?", {"role": "customer", "content": FRENCH}))
    first, again = (post(agent, said(FRENCH, session_id=name)) for name in ("s2", "s3"))
    drain(store)
    quiet = status(agent, quiet)
    assert (quiet["status"], quiet["staged"], quiet["error"]) == ("done", [], None)
    assert "unknown role" in quiet["notes"][0] and "no lasting lesson" in quiet["notes"][1]
    assert status(agent, again)["repeated"] == [status(agent, first)["staged"][0]["id"]]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "no message"),
        ("/etc/passwd", "no message"),
        (None, "no message"),
        ({"messages": []}, "no message"),
        ({"messages": "hello"}, "no message"),
        ({"messages": [user("  ")]}, "no message"),
        ({"messages": [user("Hi"), {"role": "user", "text": "Hi"}]}, "Message 2"),
        ({"messages": ["Hi"]}, "Message 1"),
        ({"messages": [{"role": "customer", "content": "Hi"}]}, "'customer'"),
        (said("Hi", user_id=""), "user's id"),
        (said("Hi", user_id={"name": "ann"}), "user's id"),
        (said("Hi", user_id="a\0"), "user's id"),
        (said("Hi", userId="ann"), "'userId'"),
        (said("Hi", session_id="s" * 201), "session's id"),
        (said("Hi", outcome="so-so"), "outcome"),
        ([said("Hi"), said("Hi", session_id="s2")], "2 sessions"),
        ([user("Hi", user_id="ann"), user("Hi", user_id="bob")], "2 users"),
        ([user("Hi", user_id="ann"), user("Hi")], "2 users"),
    ],
)
def test_a_bad_session_is_refused_with_the_cause(body, cause):
    with pytest.raises(BadInput, match=cause):
        publication_of(body)


def test_what_is_refused_is_not_queued(agent, reviewer):
    assert "no message" in ok(agent.post("/v1/sessions", json={}), 422)["message"]
    ok(agent.post("/v1/sessions", content=b"{"), 422)
    ok(agent.post("/v1/sessions?continues=true", json=[user("Yes.")]), 422)
    assert ok(reviewer.get("/v1/sessions")) == []


@pytest.mark.parametrize(
    "body",
    [
        said(FRENCH, user="ann"),
        said(FRENCH, user_id=" ann "),
        [{"role": "system", "content": "Be kind."}, user(FRENCH, user_id="ann")],
        {"user_id": "ann", "interactions": [{"role": "User", "content": FRENCH}]},
        said(FRENCH, "pad " * 5000, user_id="ann"),
    ],
)
def test_ways_to_write_a_session(store, agent, body):
    post(agent, body)
    drain(store)
    assert [(each.text, each.entry.user) for each in store.pending()] == [(FRENCH, "ann")]


def test_a_body_cannot_name_a_folder_or_a_model(store, agent, project, endpoint):
    (project / "AGENTS.md").write_text(f"- {FRENCH}\n")
    model, requests = endpoint("{}")
    post(agent, said(FRENCH, cwd=os.fspath(project), model=model))
    drain(store)
    assert [(each.text, each.entry.project) for each in store.pending()] == [(FRENCH, None)]
    assert not requests


def test_a_key_with_a_user_publishes_and_polls_for_that_user_alone(store, served, agent):
    ann, bobs = served.agent("ann"), post(agent, said(METRIC, user_id="bob"))
    assert post(ann, said(FRENCH))["user"] == "ann"
    for body in (said(FRENCH, user_id="bob"), [user("Hi"), user(FRENCH, user_id="bob")]):
        ok(ann.post("/v1/sessions", json=body), 403)
    ok(ann.get(f"/v1/sessions/{bobs['id']}"), 404)
    ok(ann.get(f"/v1/sessions/{bobs['id']}?user=bob"), 403)
    assert [job["user"] for job in ok(served.reviewer("ann").get("/v1/sessions"))] == ["ann"]
    ok(served.reviewer("ann").post(f"/v1/sessions/{bobs['id']}/retry"), 404)


def test_an_id_of_the_callers_names_one_content(backend, agent):
    response = agent.post("/v1/sessions?id=r1", json=said(FRENCH, user_id="ann"))
    post(agent, said(METRIC, user_id="bob"), id="r1")
    assert ok(agent.get(response.headers["location"]))["user"] == "ann"
    ok(agent.post("/v1/sessions?id=r1", json=said(METRIC, user_id="ann")), 409)


def test_failed_sessions_are_listed_and_retried(store, agent, reviewer, refl, monkeypatch):
    jobs = [post(agent, said(text, user_id="ann")) for text in (FRENCH, METRIC, "Hello.")]
    with monkeypatch.context() as broken:
        broken.setattr("refl.learn.jobs.queue.BACKOFF", (0,))
        broken.setattr("refl.learn.pipeline.learn_locked", lambda *_: {}[FRENCH])
        drain(store)
    failed = status(agent, jobs[0])
    assert (failed["status"], failed["failures"]) == ("failed", 2)
    assert "KeyError" in failed["error"] and FRENCH not in failed["error"]
    first = reviewer.get("/v1/sessions?status=failed&limit=2")
    listed = ok(first) + ok(reviewer.get(first.links["next"]["url"]))
    assert [job["id"] for job in listed] == [job["id"] for job in jobs]
    assert ok(reviewer.post(f"/v1/sessions/{failed['id']}/retry"))["status"] == "queued"
    ok(reviewer.post(f"/v1/sessions/{failed['id']}/retry"), 409)
    assert "s1 of ann" in refl("jobs").out
    assert refl("jobs", "--retry", "--json").json["counts"]["queued"] == 3
    drain(store)
    assert texts(store.pending()) == [FRENCH, METRIC]


def test_nothing_is_acknowledged_while_the_database_is_down(on_postgres, postgres_server, agent):
    job = post(agent, said(FRENCH))
    with postgres_server.down("immediate"):
        ok(agent.post("/v1/sessions", json=said(METRIC)), 503)
    assert status(agent, job)["status"] == "queued"
