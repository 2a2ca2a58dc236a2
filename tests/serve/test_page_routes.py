"""What the page's routes give, without a browser."""

import re
from pathlib import Path

import pytest

import refl.serve.page
from refl.adapters.hook.decisions import decision_in
from refl.serve.page import link, receipts
from refl.serve.page.link import Links
from ruling import PNPM, only
from service import ok
from suggesting import offer, suggestion
from support import SHIP_DOCS, chat

STATIC = Path(refl.serve.page.__file__).parent / "static"
FACTS = ["Lunch is at noon.", "Staging is on port 5433.", "The wiki has runbooks.", "CI is slow."]


def every_page(client, route, **params):
    found, response = [], client.get(f"/v1/review/{route}", params=params)
    while True:
        found += ok(response)
        if "next" not in response.links:
            return found
        response = client.get(response.links["next"]["url"])


def test_every_file_is_served_under_a_strict_policy(served):
    client = served.client()
    page = client.get("/")
    policy = page.headers["content-security-policy"]
    assert "unsafe" not in policy and "*" not in policy
    assert all(f"{each} 'none'" in policy for each in ("frame-ancestors", "trusted-types"))
    assert client.get("/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304
    for file in (each for each in STATIC.rglob("*.*") if each.name != "index.html"):
        assert client.get(f"/page/{file.relative_to(STATIC)}").content == file.read_bytes()
        assert set(re.findall(r"https?://[\w.]+", file.read_text())) <= {"http://www.w3.org"}
    for name in ("%2e%2e/link.py", "js", "%00", "link"):
        ok(client.get(f"/page/{name}"), 404)
    assert client.post("/page/link", json={"secret": "x"}).status_code in (404, 405)


def test_a_link_works_once_until_it_is_old_or_another_is_made(monkeypatch):
    links = Links("Rae")
    replaced, secret = links.new_secret(), links.new_secret()
    assert links.exchange(replaced) is None and links.caller_with(secret) is None
    assert links.caller_with(links.exchange(secret)).name == "Rae"
    assert links.exchange(secret) is None
    monkeypatch.setattr(link, "LIFETIME", -1)
    assert links.exchange(links.new_secret()) is None


def test_an_agent_gets_no_link(store, refl):
    done = refl("review", "--web", code=2)
    assert "needs a terminal" in done.err and "link=" not in done.out
    assert decision_in("refl review --web") == "review"


def test_a_users_key_has_only_that_users_own(backend, store, served, keep):
    ids = {}
    for number, user in enumerate((None, "ann", "bob")):
        approved = keep(f"Grows tree{number}.", user=user)
        pending = only(store.remember(f"Sells fruit{number}.", user))
        ids[user] = [approved.id, pending.id]
        offer(store, suggestion(f"Paints fence{number}.", user=user))
    ann = served.reviewer("ann")
    for route in ("queue", "entries", "history", "suggestions", "report"):
        words = set(re.findall(r"(?:tree|fruit|fence)(\d)", ann.get(f"/v1/review/{route}").text))
        assert words == {"1"}, route
    overview = ok(ann.get("/v1/review/overview?suggestions=true"))
    assert (overview["pending"], overview["suggestions"], overview["place"]) == (1, 1, None)
    others = ids[None] + ids["bob"]
    assert ok(ann.post("/v1/review/read-again", json={"ids": others})) == [None] * 4
    for id in others:
        ok(ann.post("/v1/review/take-back", json={"ids": [id]}), 404)
        ok(ann.get(f"/v1/review/entries/{id}"), 404)
    for each in store.suggestions():
        ok(ann.post(f"/v1/review/suggestions/{each.id}/drop"), 200 if each.user == "ann" else 404)


@pytest.mark.parametrize("most_read", [1, 100])
def test_what_is_in_force_and_the_history_page_through(
    store, reviewer, keep, land, monkeypatch, most_read
):
    monkeypatch.setattr(receipts, "_MOST_READ", most_read)
    kept = store.approve(*(only(store.remember(text)).id for text in FACTS))
    land()
    land(files={"notes.md": "More.\n"})
    store.rollback(kept[0].id)
    keep("Staging is on port 6000.", supersedes=kept[1].id)
    history = every_page(reviewer, "history", limit=2)
    assert [each["id"] for each in history] == [each.id for each in store.log()]
    entries = every_page(reviewer, "entries", limit=2)
    about = "ship-docs: Build and publish the documentation."
    assert [each["words"] for each in entries] == ["Staging is on port 6000.", about, *FACTS[:1:-1]]
    assert [each["words"] for each in every_page(reviewer, "entries", q="WIKI the")] == [FACTS[2]]
    (skill,) = every_page(reviewer, "entries", kind="skill")
    shown = ok(reviewer.get(f"/v1/review/entries/{skill['id']}"))
    assert shown["text"] == SHIP_DOCS.rstrip() and shown["files"] == ["skills/ship-docs/notes.md"]
    assert len(shown["history"]) == 2
    assert ok(reviewer.get(f"/v1/review/entries/{kept[0].id}"))["state"] == "removed"


def test_a_file_edited_by_hand_is_shown_as_approved_and_as_left_out(store, reviewer, keep):
    change = keep(FACTS[0])
    (store.root / change.paths[0]).write_text("Lunch is never.\n")
    shown = ok(reviewer.get(f"/v1/review/entries/{change.id}"))
    assert shown["state"] == "left out" and shown["text"].endswith(FACTS[0])


def test_every_kind_of_change_can_be_listed_and_shown(backend, store, reviewer, keep, land):
    store.purge(keep(FACTS[0]).id)
    store.rollback(keep(FACTS[1]).id)
    store.forget(keep(PNPM).id)
    land()
    (store.root / "skills/ship-docs/SKILL.md").write_text(SHIP_DOCS + "- By hand.\n")
    store.adopt("skills/ship-docs")
    store.reject(only(store.remember(FACTS[2])).id)
    listed = [*every_page(reviewer, "queue"), *every_page(reviewer, "queue", status="rejected")]
    listed += every_page(reviewer, "history")
    assert {each["kind"] for each in listed} == {"memory", "skill", "forget", "adopt", "rollback"}
    for each in listed:
        assert ok(reviewer.get(f"/v1/review/changes/{each['id']}"))["id"] == each["id"]
        assert reviewer.get(f"/v1/review/entries/{each['id']}").status_code in (200, 404)


def test_a_quote_is_marked_in_its_turn_and_long_turns_keep_what_is_nearest(store, reviewer):
    said = "It is late. " * 40 + "Never force-push\nto main."
    store.learn(chat("Ship it.", "Working. " * 100 + "I force-pushed.", said, "Sorry."))
    (change,) = store.pending()
    (quote,) = ok(reviewer.get(f"/v1/review/changes/{change.id}"))["quotes"]
    _, before, quoted, after = quote["turns"]
    assert before["brief"][0].startswith("… ") and before["brief"][0].endswith("I force-pushed.")
    assert quoted["parts"][1] == quote["quote"]
    assert "".join(quoted["parts"]) == said and after["parts"] == ["Sorry."]
