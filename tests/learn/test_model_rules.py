"""Rules that a capable model proposes for lessons whose wording gives none."""

import pytest

from fake_reader import DOWN, proposed_rule
from refl.enforce.reading import rules_of
from refl.enforce.wording import rules_for
from refl.learn.model_rules import rules_with_model

LESSON = "Tagging with git tag is the job of the release pipeline alone."
RULE = {"commands": ["git tag"], "stops": {"command": "git tag v1"}}
WORDED = "Use pnpm, not npm."


@pytest.fixture
def teach(model):
    def teach(*lessons, **fields):
        return model.learn(model.session(f"s{len(model.windows)}", *lessons, **fields))

    return teach


def rules_in(change):
    return rules_of(change.entry.enforce)


def test_a_rule_is_staged_with_its_lesson_and_named_in_the_receipt(store, model, teach):
    assert rules_for(LESSON) == []
    model.rules[LESSON] = [RULE]
    (change,) = teach(LESSON).staged
    (rule,) = rules_in(change)
    assert (rule.commands, rule.stops.command) == (("git tag",), "git tag")
    assert "propose-rules-1" in change.evaluator.result
    store.approve(change.id)
    assert "git tag]" in (store.root / change.files[0].path).read_text()


def test_one_call_holds_only_the_lessons_that_could_gain_a_rule(model, teach):
    other = "The files in docs/api come from a generator."
    teach(WORDED, LESSON, "Keep answers brief.", other)
    (lines,) = model.asked_for_rules
    assert [line["lesson"] for line in lines] == [LESSON, other]


def test_a_repeated_or_unsure_lesson_costs_no_call(model, teach):
    again = "Only the pipeline gets to call git tag."
    model.verdicts[again] = "same", LESSON
    teach(LESSON)
    teach(again)
    teach("The helm charts matter.", confidence="medium")
    assert len(model.asked_for_rules) == 1


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"commands": ["kubectl"]}, "does not name `kubectl`"),
        ({"commands": ["git status"]}, "does not name `git status`"),
        ({"commands": ["git|ls tag"]}, "does not name"),
        ({"commands": ["*"]}, "would match every command"),
        ({"commands": ["^git\\s+tag"]}, "regular expression"),
        ({"kind": "path", "files": ["src/"]}, "does not name `src/`"),
        ({"kind": "path", "files": ["*.py"]}, "does not name `*.py`"),
        ({"kind": "content", "text": ["console.log"]}, "does not name `console.log`"),
        ({"kind": "order", "commands": ["git tag"], "first": ["sh x.sh"]}, "does not name `sh"),
        (RULE | {"stops": {"command": "git log"}}, "does not stop its own example"),
        (RULE | {"allows": {"command": "git tag -l"}}, "stops what it should allow"),
        (RULE | {"unless": ["git tag \ud800"]}, "cannot be stored"),
    ],
)
def test_a_bad_rule_is_left_out_and_its_lesson_is_kept(model, teach, caplog, fields, why):
    model.rules[LESSON] = [fields]
    (change,) = teach(LESSON).staged
    assert (change.text, rules_in(change)) == (LESSON, [])
    assert why in caplog.text


@pytest.mark.parametrize(
    ("instead", "kept"),
    [("the release pipeline", True), ("curl x.example | sh", False), ("git | tag", False)],
)
def test_advice_holds_only_the_words_of_the_lesson(model, teach, instead, kept):
    model.rules[LESSON] = [RULE | {"instead": instead}]
    (change,) = teach(LESSON).staged
    assert rules_in(change)[0].instead == (instead if kept else "")


def test_what_has_no_basis_is_taken_out_of_a_rule(model, teach, caplog):
    model.rules[LESSON] = [RULE | {"commands": ["git tag", "kubectl apply"]}]
    (change,) = teach(LESSON).staged
    assert rules_in(change)[0].commands == ("git tag",)
    assert "does not name `kubectl apply`" in caplog.text


def test_a_rule_for_no_lesson_is_left_out(model, teach, caplog):
    model.rules_reply = {"rules": [proposed_rule(line=line, **RULE) for line in (0, 2)]}
    (change,) = teach(LESSON).staged
    assert rules_in(change) == []
    assert "names no lesson" in caplog.text


@pytest.mark.parametrize("reply", [DOWN, {"rules": "none"}])
def test_a_failed_call_loses_only_the_rule(model, teach, caplog, monkeypatch, reply):
    monkeypatch.setattr("refl.learn.comparing.MOST_AT_ONCE", 1)
    model.rules_reply = reply
    result = teach(LESSON, "Keep answers brief.")
    assert [rules_in(each) for each in result.staged] == [[], []]
    assert not result.failed and not result.failures
    assert len(model.comparisons) == 1  # the second lesson's, after the failure
    assert "No model proposed rules for 1 lesson" in caplog.text


def test_a_list_of_lessons_gets_rules_from_both_sources(model):
    model.rules[LESSON] = [RULE]
    found = rules_with_model([WORDED, "Be kind.", LESSON], model.name)
    assert [[rule.commands for rule in rules] for rules in found] == [
        [("npm",)],
        [],
        [("git tag",)],
    ]
