"""How sessions are judged."""

import pytest

from fake_reader import reading
from refl.models.choice import chain_of, reads_windows
from support import chat, ran

PASSES, FAILS = ran("pytest"), ran("pytest", "2 failed", 1)


def judged(store, transcript, **options):
    (each,) = store.learn(transcript, **options).evaluations
    return each.outcome, each.failure, each.corrections, each.evaluator.kind


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["Done."], ("unknown", None, 0, "none")),
        (["Done.", "Perfect, thanks."], ("success", None, 0, "user")),
        (["Done.", "No, wrong file.", "Redone.", "That works."], ("success", None, 1, "user")),
        (["Done.", "That's still wrong.", "Sorry."], ("failure", "wrong-answer", 1, "user")),
        (["Done.", "I already told you not to!"], ("failure", "ignored-instruction", 1, "user")),
        (["Done.", "Forget it, I'll do it myself."], ("failure", "abandoned", 0, "user")),
        (["Push it?", "No, not right now."], ("unknown", None, 0, "none")),
        ([FAILS, PASSES], ("success", None, 0, "tests")),
        ([FAILS, "All tests pass!", "Thanks."], ("failure", "failed-check", 0, "tests")),
        ([PASSES, ran("sed -i s/a/b/ a.py")], ("unknown", None, 0, "none")),
        ([ran("make image", "no space left", 2)], ("failure", "tool-error", 0, "rules")),
    ],
)
def test_the_outcome_and_who_judged_it(store, turns, expected):
    assert judged(store, chat("Rename the helper.", *turns)) == expected


def test_a_reported_outcome_outranks_all_and_is_kept(store, refl):
    transcript = chat("Rename the helper.", PASSES, "Done.", "Thanks!")
    expected = ("failure", "other", 0, "reported")
    assert judged(store, transcript, outcome="failure") == judged(store, transcript) == expected
    assert refl("sessions", "--json").json[0]["outcome"] == "failure"
    assert "judged by: reported" in refl("sessions").out


@pytest.mark.parametrize(
    ("shadow", "extra", "reply", "expected"),
    [
        ("It runs on port 7010.", {}, "ok", ("same", "rules")),
        ("It is on port 7444.", {"expert_content": "Port 7444."}, "ok", ("shadow", "expert")),
        ("It is on port 7444.", {"expert_content": "Port 7010."}, "ok", ("real", "expert")),
        ("It is on port 7444.", {}, "No, it's 7444, not 7010.", ("shadow", "user")),
        ("It is on port 7444.", {}, "ok", ("undecided", None)),
    ],
)
def test_the_shadow_is_compared_with_the_real_answer(store, shadow, extra, reply, expected):
    answer = {"role": "assistant", "content": "It is on port 7010.", "shadow_content": shadow}
    (comparison,) = store.learn(chat("Which port?", answer | extra, reply)).evaluations[0].shadow
    assert (comparison.better, comparison.judge) == expected


def test_an_outside_signal_outranks_the_models_opinion(store, model):
    model.window_reply = reading() | {"outcome": "success"}
    fixed, failing = chat("Fix it.", "Fixed."), chat("Fix it.", FAILS, "Fixed.", session="s2")
    assert judged(store, fixed, model=model.name) == ("success", None, 0, "model")
    assert judged(store, failing, model=model.name) == ("failure", "failed-check", 0, "tests")


def test_the_model_judges_a_shadow_that_nothing_else_can(model):
    answer = {"role": "assistant", "content": "Port 7010.", "shadow_content": "Port 7444."}
    model.window_reply = reading() | {"shadows": [{"turn": 1, "better": "shadow"}]}
    (comparison,) = model.learn(chat("Which port?", answer)).evaluations[0].shadow
    assert (comparison.better, comparison.judge) == ("shadow", "model")


@pytest.mark.parametrize(
    ("name", "capable"),
    [
        ("small", False),
        ("tiny", False),
        ("strong", True),
        ("claude", True),
        ("command:my-model", False),
        ("http://localhost:11434#qwen3:14b", True),
        ("http://localhost:11434#llama3.2:3b", False),
        ("http://localhost:8080", False),
        ("https://api.example.invalid/v1#big", True),
    ],
)
def test_which_models_read_windows(store, name, capable):
    (backend,) = chain_of(name, store.settings())
    assert reads_windows(backend, store.settings()) is capable
