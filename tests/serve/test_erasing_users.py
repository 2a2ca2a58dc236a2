from urllib.parse import quote

from publishing import drain
from route_table import SECRET, fill
from service import ok
from support import chat


def test_a_user_is_erased_with_their_queued_sessions(backend, store, served, agent, reviewer):
    user = "Ann Ng/ü?"
    at, key = f"/v1/users/{quote(user, safe='')}", served.reviewer(user)
    fill(store, served, user)
    kept = store.remember("Likes rum.", "bob").staged
    waiting = chat(f"Never mention {SECRET} jam again.", session="s2", user_id=user)
    job = ok(agent.post("/v1/sessions", json=waiting), 202)

    ok(reviewer.delete(f"{at}?dryrun=true"), 422)
    ok(reviewer.request("DELETE", at, json={"dry_run": True}), 422)
    plan = ok(reviewer.delete(f"{at}?dry_run=true"))
    assert [plan[name] for name in ("applied", "entries", "changes", "jobs")] == [False, 1, 3, 2]
    assert ok(agent.post("/v1/recall", json={"query": SECRET, "user": user}))

    done = ok(reviewer.delete(at))
    assert done["applied"]
    assert "Git's history" in done["remains"][0]
    assert "filter-repo" in done["commands"][0]
    assert done["keys"] == [ok(key.get("/v1/me"))["id"]]
    assert done["keys"][0] in done["remains"][-1]

    assert drain(store) == 0
    ok(agent.get(f"/v1/sessions/{job['id']}"), 404)
    asked = {"query": SECRET, "user": user, "episodes": True}
    assert ok(agent.post("/v1/recall", json=asked)) == []
    assert [change.id for change in store.pending()] == [kept[0].id]
    for status in ("pending", "approved", "rejected"):
        assert SECRET not in reviewer.get("/v1/changes", params={"status": status}).text
    assert not ok(reviewer.delete(at))["applied"]


def test_a_user_whose_only_trace_is_a_queued_session_is_erased(backend, store, agent, reviewer):
    ok(agent.post("/v1/sessions", json=chat("Always reply in French.", user_id="ann")), 202)
    assert ok(reviewer.delete("/v1/users/ann"))["jobs"] == 1
    assert drain(store) == 0


def test_users_erase_themselves_and_learn_of_nobody_else(store, keep, served):
    keep("Grows quince trees in the garden.", user="ann")
    keep("Grows quince trees in the garden.", user="bob")
    response = served.reviewer("ann").delete("/v1/users/ann")
    assert (ok(response)["entries"], ok(response)["commands"]) == (1, [])
    assert "bob" not in response.text
    assert store.recall("quince", user="bob")
