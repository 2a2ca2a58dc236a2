import asyncio

import pytest

from refl import BadInput
from refl.adapters.openai_agents import Session
from refl.propose import suggestions
from suggesting import offer, suggestion
from support import said, texts

RULE = "Always deploy production to us-west-2."


def test_a_bound_store_acts_for_its_user_and_for_nobody_else(store):
    alice = store.as_user("alice")
    assert (alice.user, store.user) == ("alice", None)
    assert alice.remember("Tea at four.").staged[0].entry.user == "alice"
    for call in (
        lambda: alice.as_user("bob"),
        lambda: alice.as_user(None),
        lambda: alice.recall("tea", user="bob"),
        lambda: alice.remember("Tea at five.", "bob"),
        lambda: store.as_user(None).context(user="alice"),
        alice.sync,
        alice.index,
    ):
        with pytest.raises(BadInput, match="is open for"):
            call()


def test_a_transcript_cannot_name_another_user(store):
    transcript = said(RULE, user_id="alice")
    for call in (store.as_user(None).record, store.as_user(None).learn):
        with pytest.raises(BadInput, match="cannot act for alice"):
            call(transcript)
    assert not store.recall("deploy", user="alice", episodes=True) and not store.pending()
    assert store.as_user("bob").learn(transcript).staged[0].entry.user == "bob"


def test_an_adapter_keeps_the_user_of_a_bound_store(store):
    asyncio.run(
        Session(store.as_user("alice"), "s1").add_items([{"role": "user", "content": RULE}])
    )
    assert not store.recall("deploy", episodes=True)
    assert asyncio.run(Session(store, "s1", "alice").get_items())


def test_26_a_prefix_is_ambiguous_only_among_what_the_user_sees(store):
    by_digit = {}
    for number in range(17):
        id = store.remember(f"Locker {number} is free.", f"user{number}").staged[0].id
        if id[0] in by_digit:
            break
        by_digit[id[0]] = id
    with pytest.raises(BadInput, match="ambiguous"):
        store.outcome(id[0])
    assert store.as_user(f"user{number}").outcome(id[0]).id == id


def test_26_the_command_line_puts_no_users_words_in_anothers_entry(store, keep, refl):
    hers = keep("I am on leave.", user="alice")
    result = refl("remember", "I am back.", "--user", "bob", "--supersedes", hers.id, code=2)
    assert "No approved change has the id" in result.err and not store.pending()
    assert store.remember("Alice is back.", supersedes=hers.id).staged[0].paths == hers.paths


def test_other_users_entries_neither_crowd_out_a_conflict_nor_move_a_score(store, keep):
    keep("The staging API is on port 7010.", user="bob")
    keep("The proxy restarts nightly.", user="bob")
    bob = store.as_user("bob")
    scores = [hit.score for hit in bob.recall("staging proxy")]
    for number in range(13):
        store.remember("The staging API is on port 9000.", f"user{number}")
    store.approve_each(None)
    assert [hit.score for hit in bob.recall("staging proxy")] == pytest.approx(scores, abs=1e-3)
    assert "7010" in str(bob.remember("The staging API is on port 9000.").staged[0].warnings)


def test_a_users_words_stay_out_of_a_shared_change_that_they_contradict(store):
    (shared,) = store.remember("The staging API is on port 7010.").staged
    (hers,) = store.remember("The staging API is on port 9000.", "alice").staged
    assert shared.id in str(hers.warnings)
    assert "9000" not in str(store.approve(shared.id)[0].to_json()["warnings"])


def test_an_entry_that_a_group_rollback_restored_is_still_its_users(store, keep):
    for name in ("alice", "bob"):
        old = keep(f"The desk of {name} is number 4.", user=name)
        keep(f"The desk of {name} is number 5.", user=name, supersedes=old.id, session="s1")
    store.rollback(session="s1")
    (change,) = store.as_user("bob").forget(store.log(1)[0].id).staged
    assert change.text == "The desk of bob is number 4."


def test_what_several_users_taught_is_shown_to_the_reviewer_alone(store):
    for name in ("alice", "bob"):
        learned = store.as_user(name).learn(said(RULE))
        assert [each.entry.user for each in learned.staged] == [name]
    (shared,) = (each for each in store.pending() if not each.entry.user)
    carol = store.as_user("carol")
    assert not carol.remember("Always deploy production to eu-west-1.").staged[0].warnings
    store.approve(shared.id)
    assert texts(carol.recall("deploy")) == [RULE]


def test_one_users_retraction_leaves_anothers_session_of_the_same_id(store):
    store.learn(said(RULE), user="alice")
    offer(store, suggestion("Deploy to the west.", quote=RULE, user="alice"))
    store.learn(said(RULE, "Don't remember that."), user="bob")
    assert texts(store.pending()) == [RULE] and store.suggestions("alice")


def test_one_users_suggestions_push_out_none_of_anothers(store, monkeypatch):
    monkeypatch.setattr(suggestions, "MOST_KEPT", 1)
    offer(store, suggestion("Water the fern.", 0.1, user="alice"))
    offer(store.as_user("bob"), suggestion("Feed the cat.", 0.9, user="bob"))
    offer(store, suggestion("Walk the dog.", 0.8, user="bob"))
    assert texts(store.suggestions()) == ["Feed the cat.", "Water the fern."]


def test_a_model_that_reads_one_users_session_withdraws_only_their_suggestions(store, model):
    offer(store, *(suggestion("Water the fern.", user=name) for name in ("alice", "bob")))
    model.learn(model.session("s1", RULE), user="bob")
    assert [each.user for each in store.suggestions()] == ["alice"]
