"""Lessons that wait outside the queue."""

import pytest

from hosting import files_with
from refl import BadInput
from refl.adapters.hook import waiting
from refl.propose import suggestions
from suggesting import offer, suggestion
from support import GITHUB_TOKEN, texts

TABS, PNPM, SQUASH = "Indent with tabs.", "Install with pnpm.", "Squash before merging."


def test_they_are_ranked_by_sessions_then_score(store):
    first = [suggestion(TABS, 0.2), suggestion(PNPM, 0.9), suggestion(SQUASH, 0.5)]
    assert texts(offer(store, *first)) == [PNPM, SQUASH, TABS]
    assert store.suggestions()[0] == first[1]
    assert offer(store, suggestion("indent with tabs", 0.3, "s2"), suggestion(PNPM, 0.1)) == []
    found = [(each.text, each.score, each.draft.support) for each in store.suggestions()]
    assert found == [(TABS, 0.3, (2, 2)), (PNPM, 0.9, (1, 1)), (SQUASH, 0.5, (1, 1))]
    assert store.pending() == []


def test_only_the_best_are_kept(store, monkeypatch):
    monkeypatch.setattr(suggestions, "MOST_KEPT", 2)
    offer(store, suggestion(TABS, 0.2), suggestion(PNPM, 0.9))
    new = offer(store, suggestion(SQUASH, 0.5), suggestion("Write in English.", 0.1))
    assert texts(new) == [SQUASH] and texts(store.suggestions()) == [PNPM, SQUASH]


@pytest.mark.parametrize("verb", ["take", "drop"])
def test_a_decided_one_is_never_offered_again(store, verb):
    (offered,) = offer(store, suggestion(TABS))
    getattr(store, f"{verb}_suggestion")(offered.id[:6])
    assert offer(store, suggestion(TABS, session="s2")) == [] == store.suggestions()
    with pytest.raises(BadInput, match="No open suggestion"):
        store.take_suggestion(offered.id)


def test_turns_that_a_model_has_read_are_withdrawn(store):
    offer(store, suggestion(TABS), suggestion(PNPM, turn="t2"), suggestion(SQUASH, session="s2"))
    with store._workspace() as workspace:
        suggestions.withdraw(workspace, iter([(None, "s1", "t1")]))
    assert texts(store.suggestions()) == [PNPM, SQUASH]


def test_what_the_store_has_since_seen_is_hidden(store, keep):
    old = suggestion("The freeze is on.", expires="2020-01-01")
    own = suggestion("Answer briefly.", user="ana")
    offer(store, *map(suggestion, (TABS, PNPM, SQUASH, "Write in English.")), old, own)
    keep(TABS)
    store.remember(PNPM)
    store.reject(store.remember(SQUASH).staged[0].id)
    assert texts(store.suggestions()) == ["Write in English.", "Answer briefly."]
    assert texts(store.suggestions("ana")) == ["Answer briefly."]


def test_a_take_keeps_the_source_and_records_an_edit(store):
    plain, vague = offer(store, suggestion(TABS), suggestion("Always ship there.", user="ana"))
    (change,) = store.take_suggestion(plain.id, f" {TABS}\n").staged
    assert (change.text, change.edited_by, change.author) == (TABS, (), "learn:refl")
    (change,) = store.take_suggestion(vague.id, f"Ship to staging with {GITHUB_TOKEN}").staged
    assert GITHUB_TOKEN not in change.text and "redacted" in change.warnings[0]
    assert "Tester" in change.edited_by[0] and change.evidence == vague.draft.evidence
    assert change.paths[0].startswith("memories/users/ana/") and "ship" not in change.paths[0]
    store.approve(change.id)
    assert store.verify().ok


def test_a_take_merges_and_supersedes(store, keep):
    keep("The staging API is on port 7010.")
    twin, moved = offer(store, suggestion(TABS), suggestion("The staging API is on port 7444."))
    pending = store.remember(TABS).staged[0]
    assert store.take_suggestion(twin.id).skipped[0].id == pending.id
    assert len(store.show(pending.id).evidence) == 2
    assert "7010" in store.take_suggestion(moved.id).staged[0].supersedes


def test_a_refused_take_loses_nothing(store):
    (offered,) = offer(store, suggestion(TABS))
    with pytest.raises(BadInput, match="empty"):
        store.take_suggestion(offered.id, " ")
    assert store.suggestions() == [offered]


def test_a_take_can_be_undone(store):
    (offered,) = offer(store, suggestion(TABS))
    store.restore_suggestion(offered, store.take_suggestion(offered.id).staged[0].id)
    assert store.suggestions() == [offered] and store.pending() == []


def test_they_are_listed_and_counted_apart_from_the_queue(store, refl):
    assert refl("pending", "--suggestions").out == "No suggestions.\n"
    tabs = suggestion(TABS, 0.8, before="Four spaces.", user="ana", project="example.invalid/shop")
    offer(store, tabs, suggestion(PNPM, session="s2", expires="2999-01-01"))
    first, _ = refl("pending", "--suggestions", "--json").json
    assert (
        first.items()
        >= {
            "id": tabs.id,
            "text": TABS,
            "score": 0.8,
            "before": "Four spaces.",
            "user": "ana",
            "project": "example.invalid/shop",
        }.items()
    )
    assert first["evidence"] == [{"session": "s1", "turn": "t1", "quote": TABS}]
    listed = refl("pending", "--suggestions", "--session", "s2").out
    assert f"[until 2999-01-01] {PNPM}" in listed and TABS not in listed
    assert refl("pending", "--json").json == []
    assert "2 suggestions to look at: `refl review --suggestions`" in refl("pending").out
    assert "Suggested 2 lessons" in refl("status").out
    assert (store.status().pending, store.status().suggestions) == (0, 2)


def test_agents_do_not_see_them(store, home):
    store.connect("hermes")
    offer(store, suggestion("Bill the zanzibar account."))
    store.sync()
    assert not store.recall("zanzibar", episodes=True)
    assert "zanzibar" not in str(store.context("zanzibar"))
    assert waiting.reminder(store._layout) is None and files_with("zanzibar", home) == []


@pytest.mark.parametrize("damage", ["{", "[]", '{"format": 1, "open": [{}], "closed": []}'])
def test_a_damaged_file_is_reported_and_left(store, refl, damage):
    file = store.root / ".refl/local/suggestions.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(damage)
    assert "Delete it" in refl("pending", "--suggestions", code=2).err
    assert "Delete it" in refl("pending").err
    assert [each.kind for each in store.status().problems] == ["damaged-suggestions"]
    with pytest.raises(BadInput, match="damaged"):
        offer(store, suggestion(TABS))
    assert file.read_text() == damage
