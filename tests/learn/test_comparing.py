"""A lesson that a capable model calls new, the same as another, or its successor."""

from itertools import permutations

import pytest

from fake_reader import DOWN
from refl.claims.relation import relate
from support import git, texts

# Their words alone do not show how these relate.
A, A_AGAIN = "Keep answers brief.", "No walls of text."
B, C = "Explain every step at length.", "Give a medium amount of detail."
OTHER = "Sign each release tag."


@pytest.fixture(autouse=True)
def verdicts(model):
    model.verdicts = {A_AGAIN: ("same", A), B: ("replaces", A), C: ("replaces", B)}


@pytest.fixture
def teach(model):
    """Learn from a session of its own in which the user says these rules."""

    def teach(*rules, **fields):
        return model.learn(model.session(f"s{len(model.windows)}", *rules, **fields))

    return teach


def test_only_a_model_can_relate_these_rules():
    assert not any(relate(*pair) for pair in permutations([A, A_AGAIN, B, C, OTHER], 2))


def test_a_paraphrase_adds_evidence_and_ranks_its_lesson_first(store, teach):
    teach(OTHER, A)
    assert teach(A_AGAIN).staged == []
    first, second = store.pending()
    assert (first.text, first.support, second.text) == (A, (2, 2), OTHER)
    assert [each.quote for each in first.evidence] == [A, A_AGAIN]


def test_a_paraphrase_within_a_run_adds_evidence(store, model):
    model.learn(model.session("one", A), model.session("two", A_AGAIN))
    assert [(each.text, each.support) for each in store.pending()] == [(A, (2, 2))]


@pytest.mark.parametrize("fate", ["approved", "rejected", "rolled back"])
def test_a_paraphrase_of_what_was_decided_is_not_asked_again(store, teach, fate):
    (change,) = teach(A).staged
    (store.reject if fate == "rejected" else store.approve)(change.id)
    if fate == "rolled back":
        store.rollback(change.id)
    (skipped,) = teach(A_AGAIN).skipped
    assert skipped.reason.startswith(f"{fate} earlier as {change.id}")
    assert store.pending() == []


def test_the_same_words_cost_no_comparison(store, model, teach):
    teach(A)
    teach(A)
    assert (store.pending()[0].support, model.comparisons) == ((2, 2), [])


def test_a_changed_rule_supersedes_its_entry_and_can_be_undone(store, keep, teach):
    def recalled():
        return texts(store.recall("brief answers, explain each step"))

    entry = keep(A)
    (change,) = teach(B).staged
    assert (change.paths, change.supersedes, recalled()) == (entry.paths, A, [A])
    store.approve(change.id)
    assert recalled() == [B]
    store.rollback(change.id)
    assert recalled() == [A]


def test_a_superseded_rule_can_come_back(store, model, teach):
    for rule in (A, B):
        store.approve(teach(rule).staged[0].id)
    model.verdicts[A] = "replaces", B
    assert [(each.text, each.supersedes) for each in teach(A).staged] == [(A, B)]


def test_a_changed_rule_takes_the_place_of_a_learned_pending_one(store, teach):
    (old,) = teach(A).staged
    teach(B)
    (change,) = store.pending()
    assert (change.text, change.replaces) == (B, old.id)
    assert change.warnings == (f"replaces what was pending: “{A}”",)


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_a_rule_changed_twice_is_one_change(store, keep, teach, is_forgotten):
    entry = keep(A)
    teach(B)
    if is_forgotten:
        store.approve(store.forget(entry.id).staged[0].id)
    teach(C)
    (change,) = store.pending()
    assert (change.text, change.supersedes) == (C, None if is_forgotten else A)


def test_two_rules_that_replace_one_entry_can_both_be_approved(store, model, keep, teach):
    keep(A)
    model.verdicts[C] = "replaces", A
    changes = teach(B, C).staged
    assert [each.supersedes for each in changes] == [A, None]
    assert len(store.approve(*(each.id for each in changes))) == 2


@pytest.mark.parametrize("how", ["written", "edited"])
def test_what_someone_wrote_or_edited_is_never_withdrawn(store, teach, how):
    if how == "edited":
        (own,) = store.edit(teach(OTHER).staged[0].id, A).staged
    else:
        (own,) = store.remember(A).staged
    (change,) = teach(B).staged
    assert texts(store.pending()) == [A, B]
    assert change.warnings == (f"contradicts pending {own.id}: “{A}”",)


@pytest.mark.parametrize("rule", [A, A_AGAIN, B])
def test_a_pending_pin_is_left_as_it_is(store, keep, teach, rule):
    (pin,) = store.pin(keep(A).id).staged
    assert [each.supersedes for each in teach(rule).staged] == ([A] if rule == B else [])
    assert pin.id in [each.id for each in store.pending()]


def test_to_replace_a_rejected_rule_is_to_be_new(store, teach):
    store.reject(teach(A).staged[0].id)
    assert [(each.text, each.warnings) for each in teach(B).staged] == [(B, ())]


@pytest.mark.parametrize("verdict", [("same", A), ("replaces", B)])
@pytest.mark.parametrize("last", [A, A_AGAIN])
@pytest.mark.parametrize("first", ["in the session", "in the run", "pending", "approved"])
def test_a_rule_that_is_changed_and_changed_back(store, model, teach, first, last, verdict):
    if first == "approved" and (last, verdict[0]) == (A_AGAIN, "replaces"):
        expected = [A_AGAIN]  # nothing says that it repeats the entry, so it rewords it
    else:
        expected = [] if first == "approved" else [last]
    if first in ("pending", "approved"):
        (change,) = teach(A).staged
    if first == "approved":
        store.approve(change.id)
    model.verdicts[last] = verdict
    sessions = {"in the session": [[A, B, last]], "in the run": [[A], [B], [last]]}
    rules = sessions.get(first, [[B], [last]])
    model.learn(*(model.session(f"run-{n}", *each) for n, each in enumerate(rules)))
    assert texts(store.pending()) == expected


def test_a_pending_edit_says_when_its_entry_was_said_again(store, keep, teach):
    keep(A)
    teach(B)
    teach(A_AGAIN)
    assert store.pending()[0].warnings[-1] == "session s1 repeats the entry as it is"


def test_an_older_session_does_not_replace_a_newer_lesson(store, teach):
    teach(A, day="2025-03-09")
    (skipped,) = teach(B, day="2025-03-02").skipped
    assert skipped.reason.startswith("said before") and texts(store.pending()) == [A]


def test_sessions_count_in_the_order_of_their_days(store, model):
    model.learn(model.session("b", B, day="2025-03-09"), model.session("a", A, day="2025-03-02"))
    assert texts(store.pending()) == [B]


@pytest.mark.parametrize(("found", "line"), [(2, 0), (2, -1), (2, 2), (2, 99), (99, 1), (1, 1)])
def test_a_nonsense_line_number_loses_no_lesson(store, model, teach, found, line):
    teach(A)
    model.comparison_reply = {"verdicts": [{"found": found, "verdict": "same", "line": line}]}
    (change,) = teach(OTHER).staged
    assert change.warnings[0].startswith("no model compared") and len(store.pending()) == 2


def test_a_line_number_may_have_a_decimal_point(store, model, teach):
    teach(A)
    model.comparison_reply = {"verdicts": [{"found": 2.0, "verdict": "same", "line": 1.0}]}
    teach(A_AGAIN)
    assert [each.support for each in store.pending()] == [(2, 2)]


def test_a_failed_comparison_is_a_warning_and_no_window_is_read_again(model, keep, caplog):
    keep(A)
    model.comparison_reply, session = DOWN, model.session("s", B)
    result = model.learn(session)
    assert result.staged[0].warnings[0].startswith("no model compared")
    assert (result.failed, len(result.failures), "HTTP 404" in caplog.text) == (False, 1, True)
    assert (model.learn(session).staged, len(model.windows)) == ([], 1)


def test_another_users_or_projects_entries_are_never_sent(store, model, keep, project, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    git(tmp_path, "init", str(elsewhere))
    git(elsewhere, "commit", "--allow-empty", "-m", "Start")
    keep("Sign each commit.")
    keep("Sign each patch.", user="alice", project=project)
    keep("Sign each invoice.", user="bob")
    keep("Sign each image.", project=elsewhere)
    store.remember("Sign each letter.", user="bob")
    store.reject(store.remember("Sign each form.", user="bob").staged[0].id)
    model.learn(
        model.session("b", A, user_id="carol"),
        model.session("a", OTHER, user_id="alice", cwd=str(project)),
    )
    sent = [[list(line.values())[1] for line in each] for each in model.comparisons]
    assert sent == [["Sign each commit.", A], ["Sign each commit.", "Sign each patch.", OTHER]]


def test_one_projects_way_leaves_a_wider_pending_rule(store, model, teach, project):
    rule = "Explain every step in this repo."
    model.verdicts[rule] = "replaces", A
    teach(A)
    teach(rule, cwd=str(project))
    assert texts(store.pending()) == [A, rule]


def test_an_unsure_paraphrase_is_evidence_and_no_suggestion(store, teach):
    teach(A)
    teach(A_AGAIN, confidence="medium")
    assert (store.pending()[0].support, store.suggestions()) == ((2, 2), [])


def test_two_unsure_paraphrases_are_one_suggestion(store, teach):
    teach(A, A_AGAIN, confidence="medium")
    assert [(each.text, each.draft.support) for each in store.suggestions()] == [(A, (1, 2))]


def test_an_unsure_lesson_may_supersede_an_approved_one(keep, teach):
    keep(A)
    (change,) = teach(B, confidence="medium").staged
    assert change.supersedes == A and "not sure" in change.warnings[-1]


def test_an_unsure_lesson_withdraws_no_pending_one(store, model):
    model.learn(
        model.session("a", A),
        model.session("b", B),
        model.session("c", A_AGAIN, C, confidence="medium"),
    )
    assert (texts(store.pending()), texts(store.suggestions())) == ([B], [A_AGAIN, C])
