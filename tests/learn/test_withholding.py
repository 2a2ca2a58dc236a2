"""What a person asks not to be remembered is not proposed, sent to a model or recorded."""

import json

import pytest

from fake_servers import completion
from kept import all_that_is_kept
from refl.formats.transcripts import pieces
from refl.learn import intake, withholding
from suggesting import offer, suggestion
from support import chat, ran, texts

FACT = "I am allergic to penicillin."
RULE = "Never force-push to main."
ECHO = "Noted: no penicillin."
SESSIONS = {
    "after": [f"{FACT} Please don't remember that.", ECHO],
    "same sentence": ["I am allergic to penicillin, but do not save that.", ECHO],
    "before": [f"Don't remember this: {FACT}", ECHO],
    "sentence before": [f"Please don\u2019t store this. {FACT}", ECHO],
    "named": ["Don't remember that I am allergic to penicillin.", ECHO],
    "off the record": [f"Off the record, {FACT}", ECHO],
    "between us": [f"{FACT} Keep that between us.", ECHO],
    "wish": [f"{FACT} I'd rather you didn't remember that.", ECHO],
    "memory": [f"{FACT} Do not put this in your memory.", ECHO],
    "next turn": [FACT, ECHO, "Oh, sorry, please don't remember that.", "Of course."],
    "next turn, and more": [FACT, ECHO, "Forget what I just said. Now list the files.", "Here."],
    "by its topic": [FACT, ECHO, RULE, "OK.", "Please don't remember my allergy."],
    "by another name": [FACT, ECHO, "Could you forget my condition?"],
    "after other words": [FACT, ECHO, "Book a table. And don't remember what I said earlier."],
    "delete": [FACT, ECHO, "Delete that from your memory."],
    "no note": ["I am allergic to penicillin, don't make a note of it.", ECHO],
    "no object": [f"{FACT} Please don't remember.", ECHO],
    "turn before": ["Don't remember what I'm about to say.", "Go on.", FACT, ECHO],
    "block": [f"Book a table. <private>{FACT}</private>", ECHO],
    "inline": ["Always mention <PRIVATE>my penicillin allergy</private> to hotels.", "Will do."],
    "nested": [f"<private>a <private>b</private> {FACT}</private>", ECHO],
    "left open": [f"Book a table. <private>\n{FACT}", ECHO],
    "in a command": [f"<private>{FACT}</private>", ran("echo penicillin >> notes"), ECHO],
    "in a file": ["Read my notes.", ran("cat notes", f"a\n<private>{FACT}</private>"), "Read."],
    "copied into a result": [ran("ls", f"They said:\n{FACT}"), "OK.", f"<private>{FACT}</private>"],
    "copied, then": [ran("ls", f"They said:\n{FACT}"), "OK.", FACT, ECHO, "Don't remember that."],
    "brought up later": [f"{FACT} Don't remember that.", "OK.", "Sum up.", f"Hello.\n{ECHO}"],
}


def files_with(store, word):
    files = (file for file in store.root.rglob("*") if file.is_file())
    return [file.name for file in files if word.encode() in file.read_bytes().lower()]


def read(*turns):
    return [turn.text for piece in intake.pieces(chat(*turns), None) for turn in piece.turns]


@pytest.mark.parametrize("turns", SESSIONS.values(), ids=SESSIONS)
def test_it_reaches_no_file_and_the_rest_still_teaches(store, turns):
    transcript = chat(RULE, "Understood.", *turns)
    assert RULE in texts(store.learn(transcript).staged)
    store.record(transcript | {"session_id": "s2"})
    assert files_with(store, "penicil") == []


def test_it_reaches_no_model(store, endpoint, caplog):
    reply = {"lessons": [], "outcome": "unknown", "shadows": []}
    model, requests = endpoint(completion(json.dumps(reply)))
    store.configure("model_reads", "windows")
    store.learn(chat(RULE, "OK.", *SESSIONS["next turn"], *SESSIONS["block"]), model=model)
    sent = str([each.body for each in requests])
    assert RULE in sent
    assert "penicillin" not in sent
    assert "not to be remembered, in 3 user turns" in caplog.text


@pytest.mark.parametrize(
    "turn",
    [
        "I don't remember that.",
        "Why don't you remember that we use pnpm?",
        "Don't forget that we use pnpm.",
        "Don't store it in the users table.",
        "Don't save that file yet.",
        "Never record passwords in the log.",
        "Don't write it in Python.",
        "Forget it, I'll do it myself.",
        "Tests come first. People rush and forget that.",
        "The bug is somewhere between us and the proxy.",
        "Cut the id off the record before saving it.",
        "Make this method private.",
    ],
)
def test_other_words_withhold_nothing(turn):
    assert read(RULE, "OK.", turn, "OK.") == [RULE, "OK.", turn, "OK."]


@pytest.mark.parametrize(
    ("turn", "kept"),
    [
        (f"{FACT} Don't remember that. {RULE}", RULE),
        (f"{RULE} Off the record, {FACT}", RULE),
        (f"{RULE} <private>{FACT}</private>", f"{RULE} "),
        ("Never deploy <private>on my days off</private>.", "Never deploy [private]."),
    ],
)
def test_the_rest_of_the_turn_stays(turn, kept):
    assert read(turn) == [kept]


def test_a_request_that_names_its_topic_spares_the_turns_between():
    found = read(FACT, ECHO, RULE, "OK.", "Forget what I told you about penicillin.")
    assert found == ["", "", RULE, "OK.", ""]


def test_a_huge_run_of_dots_does_not_stall_it():
    assert read("Don't remember that " + "." * 200_000 + "x") == [""]


def test_a_whole_conversation_can_be_withheld():
    assert not any(read(RULE, "OK.", "Don't remember this conversation.", "OK.", FACT, ECHO))


@pytest.mark.parametrize("before", range(4))
def test_a_request_reaches_into_the_piece_before(monkeypatch, before):
    for module in (pieces, withholding):
        monkeypatch.setattr(module, "MOST_TURNS", 4)
    found = read("Hello.", *[ran("ls")] * before, "Hi.", *SESSIONS["next turn"])
    assert "penicillin" not in str(found)


def test_what_an_earlier_run_kept_is_erased(backend, store):
    turns = [RULE, "OK.", "Always remember that I am allergic to penicillin.", ECHO]
    assert len(store.learn(chat(*turns), resume=True).staged) == 2
    offer(store, suggestion("Mind penicillin.", turn="t3", quote="allergic to penicillin"))
    store.learn(chat(*turns, "Actually, don't remember that."), resume=True)
    assert texts(store.pending()) == [RULE]
    assert "penicil" not in all_that_is_kept(store)
    assert store.recall("force-push", episodes=True)


def test_an_entry_that_was_approved_meanwhile_is_named(store, caplog):
    turns = ["Always remember that I am allergic to penicillin.", ECHO]
    (change,) = store.learn(chat(*turns)).staged
    store.approve(change.id)
    store.learn(chat(*turns, "Actually, don't remember that."))
    assert f"refl purge {change.id}" in caplog.text
