"""`learn` saves several files' work at once, and none of it counts as read before then."""

import pytest

from hosting import claude_transcript, files_with
from refl import Failed
from refl.learn import pipeline
from refl.recall import episodes


@pytest.fixture
def folder(home):
    return home / ".claude/projects/x"


def test_turns_that_could_not_be_recorded_are_read_again(store, folder):
    def fail(*_):
        raise Failed("The disk is full", "Free some space.")

    claude_transcript(folder / "a.jsonl", "Where is the zanzibar invoice?")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Failed):
        patch.setattr(episodes, "record", fail)
        store.learn(host="claude-code")
    assert store.learn(host="claude-code").user_turns == 1
    assert store.recall("zanzibar", episodes=True)


def test_an_interrupted_run_keeps_what_it_had_saved(store, folder, monkeypatch):
    def interrupt(stage, done, _):
        if stage == "Reading sessions" and done:
            raise KeyboardInterrupt

    monkeypatch.setattr(pipeline, "_SECONDS_BETWEEN_SAVES", -1)
    for name in "ab":
        claude_transcript(folder / f"{name}.jsonl", "Where is the invoice?", session=name)
    with pytest.raises(KeyboardInterrupt):
        store.learn(host="claude-code", on_progress=interrupt)
    assert store.learn(host="claude-code").sessions == 1


@pytest.mark.parametrize("by_name", [False, True])
def test_a_request_to_forget_reaches_turns_that_wait_to_be_saved(store, folder, by_name):
    said = ["My doctor is in Zanzibar.", "Noted."]
    files = [
        claude_transcript(folder / "a.jsonl", *said),
        claude_transcript(folder / "b.jsonl", *said, "Don't remember that."),
    ]
    learning = store.learn(*files) if by_name else store.learn(host="claude-code")
    assert len(learning.files) == 2 and files_with("zanzibar", store.root) == []
