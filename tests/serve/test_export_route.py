from urllib.parse import quote

import pytest

from refl.recall.warm import counting
from service import ok
from support import said


@pytest.mark.parametrize("user", ["ana", "team/ana/export", "Зоя 李?#%41", "../.."])
def test_a_user_of_any_name_is_exported(store, served, reviewer, user):
    store.record(said("The kiln is cold.", user_id=user), said("Lunch is late.", user_id="bob"))
    path = f"/v1/users/{quote(user, safe='')}/export"
    exported = ok(reviewer.get(path))
    assert exported == store.export_user(user) == ok(served.reviewer(user).get(path))
    assert [each["messages"][0]["content"] for each in exported["sessions"]] == [
        "The kiln is cold."
    ]


def test_what_was_served_just_before_an_erasure_goes_too(backend, store, agent, reviewer):
    store.approve(store.remember("I keep fish.", "ana").staged[0].id)
    assert ok(agent.post("/v1/recall", json={"query": "fish", "user": "ana", "session": "s1"}))
    ok(reviewer.delete("/v1/users/ana"))
    counting.finish_all()
    assert [kind for kind, each in ok(reviewer.get("/v1/users/ana/export")).items() if each] == [
        "user"
    ]


def test_only_a_reviewer_of_that_user_gets_it(served, agent):
    for client in (agent, served.agent("ana"), served.reviewer("bob")):
        ok(client.get("/v1/users/ana/export"), 403)
    ok(served.reviewer().get("/v1/users/%20/export"), 422)
