"""Duplicates and contradictions, and what people and agents log directly."""

from datetime import date, timedelta

import pytest

from refl import BadInput
from refl.claims.relation import relate
from refl.claims.support import unsupported
from support import chat, said, texts, user

SQUASH, NO_SQUASH = "Always squash commits when merging.", "Never squash commits when merging."


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        ("Keep pull requests small.", "PRs should be kept small.", "same"),
        ("Use yarn.", "Use yarn, not npm.", "same"),
        ("Do not use production data in tests.", "Tests must never use prod data.", "same"),
        (SQUASH, NO_SQUASH, "contradicts"),
        ("Use npm.", "Use pnpm, not npm.", "contradicts"),
        ("We use Docker for local work.", "We don't use Docker any more.", "contradicts"),
        ("We use Postgres 15.", "We use Postgres 16.", "contradicts"),
        ("Deploy to us-east-1.", "Never deploy to us-east-1. Always use us-west-2.", "contradicts"),
        ("Run lint before tests.", "Run tests before lint.", "contradicts"),
        ("The metrics API is on port 7020.", "We moved the staging API to port 7444.", None),
        ("The staging database is on port 5432.", "The staging API is on port 7444 now.", None),
        ("Service 1 listens on port 7001.", "Service 2 listens on port 7002.", None),
        ("Never deploy to us-east-1.", "Never deploy to eu-west-1.", None),
        ("Use tabs in Go.", "Use spaces in Python.", None),
        ("Always squash commits.", "Never squash commits on release branches.", None),
        ("I'm allergic to eggs.", "I'm allergic to peanuts.", None),
        ("Copy from db-1 to db-2.", "Copy from db-2 to db-1.", "contradicts"),
        ("Всегда отвечай кратко.", "Всегда отвечай подробно.", None),
        ("Always run tests first.", "Always write tests first.", None),
        ("Keep a nightly backup of the worker.", "Keep a nightly backup of the mail worker.", None),
        ("The metrics API is on port 7020.", "We moved the user API to port 7444.", None),
        ("Always back up user data.", "Always back up project data.", None),
        ("Never delete production data.", "Never delete product data.", None),
        ("Log customer errors.", "Log custom errors.", None),
        ("Always summarise the pdfs.", "Always summarize each pdf.", "same"),
        ("", "...", None),
    ],
)
def test_how_two_claims_relate(old, new, relation):
    assert relate(old, new) == relation


@pytest.mark.parametrize(
    ("quote", "lesson", "fault"),
    [
        ("keep PRs under four hundred lines", "Keep pull requests under 400 lines.", None),
        ("alwasy run the migratons first", "Always run the migrations first.", None),
        ("customer data stays in the EU", "Customer data stays in the European Union.", None),
        (
            "tabs in go files, spaces in yaml",
            "Spaces in go files, tabs in yaml.",
            "swaps two things",
        ),
        ("reject unknown fields", "Accept unknown fields.", "changes what is negated"),
        ("page me over 0.5%", "Page the user over 5%.", "adds 5"),
        ("cache it for 15 minutes", "Cache it for 15 hours.", "adds hours"),
        ("my accountant is perpetua", "The user's accountant is Philippa.", "adds Philippa"),
        ("sign off with git commit -s", "Sign off with git commit -S.", "adds -S"),
        ("we follow semver", "Follow semver and release monthly.", "adds “release monthly”"),
        ("don't commit the .env file", "Commit the .env file.", "changes what is negated"),
        ("nginx sits before the app", "The app sits before nginx.", "changes what is negated"),
    ],
)
def test_a_lesson_must_come_from_its_evidence(quote, lesson, fault):
    assert unsupported(lesson, quote) == fault


def test_a_negation_supersedes_and_the_old_rule_can_come_back(store):
    def land(rule, session):
        (change,) = store.learn(chat(rule, session=session)).staged
        return store.approve(change.id)[0]

    first = land(SQUASH, "s1")
    assert land(NO_SQUASH, "s2").paths == first.paths
    assert store.learn(chat(SQUASH, session="s1")).staged == []
    assert land(SQUASH, "s3").supersedes == NO_SQUASH
    assert texts(store.recall("squash")) == [SQUASH]


@pytest.mark.parametrize("sessions", [[said(SQUASH, NO_SQUASH)], [said(SQUASH), said(NO_SQUASH)]])
def test_contradictions_in_a_session_or_the_queue_flag_each_other(store, sessions):
    for transcript in sessions:
        store.learn(transcript)
    one, other = store.pending()
    assert one.warnings == (f"contradicts pending {other.id}: “{NO_SQUASH}”",)
    assert other.warnings == (f"contradicts pending {one.id}: “{SQUASH}”",)


def test_a_change_that_could_mean_two_entries_supersedes_neither(store, keep):
    keep("The staging API runs on port 7010.")
    keep("The metrics API runs on port 7020.")
    (change,) = store.learn(said("Remember that we moved the API to port 7444.")).staged
    assert (change.supersedes, len(change.warnings)) == (None, 2)


def test_an_old_statement_that_contradicts_a_newer_entry_says_so(store, keep):
    keep(SQUASH)
    (change,) = store.learn(chat(user(NO_SQUASH, timestamp="2020-01-01T09:00:00Z"))).staged
    assert "said on 2020-01-01" in change.warnings[-1]


def test_a_series_of_memories_does_not_supersede_itself(store, keep):
    keep("Batch 1 is now archived.")
    assert store.remember("Batch 2 is now archived.").staged[0].supersedes is None


def test_one_users_taste_supersedes_nobody_elses_entry(store, keep):
    keep("Use spaces for indentation.")
    keep("I prefer spaces for indentation.", user="bob")
    (change,) = store.learn(said("I prefer tabs for indentation."), user="alice").staged
    assert (change.supersedes, change.entry.user) == (None, "alice")
    assert [warning[:20] for warning in change.warnings] == ["contradicts approved"]


def test_a_reviewers_edit_is_still_known_by_the_first_wording(store):
    (change,) = store.learn(said(SQUASH)).staged
    (edited,) = store.edit(change.id, "One commit for each merge.").staged
    assert store.learn(chat(SQUASH, session="s2")).staged == []
    assert store.show(edited.id).support == (2, 2)


def test_evidence_does_not_bring_back_a_change_that_was_just_decided(store):
    (change,) = store.learn(said(SQUASH)).staged
    store.approve(change.id)
    with store._workspace() as workspace:
        workspace.inbox.amend(change)
    assert store.pending() == []


def test_pending_filters(store, propose):
    (alice,) = store.learn(chat(SQUASH, session="a"), user="alice").staged
    (fact,) = store.learn(chat("Our fiscal year starts in February.", session="b")).staged
    skill = propose()
    assert store.pending(user="alice") == store.pending(session="a") == [alice]
    assert (store.pending(kind="fact"), store.pending(kind="skill")) == ([fact], [skill])
    assert store.pending(kind="memory", session="b") == [fact]
    with pytest.raises(BadInput, match="playbook"):
        store.pending(kind="facts")


def test_a_filter_that_matches_nothing_approves_nothing(store, refl):
    store.remember(SQUASH)
    refl("approve", "--all", "--user", "nobody")
    assert len(store.pending()) == 1


def test_logging_a_learning_an_error_and_a_feature_request(store, refl):
    def log(*arguments):
        return refl("remember", *arguments, "--json").json["staged"]

    assert log("Retries hide races.", "--type", "learning")[0]["entry"]["type"] == "learning"
    assert (
        log("Export to CSV.", "--type", "feature-request")[0]["entry"]["type"] == "feature-request"
    )
    (error,) = log("error: port 3000 is already in use", "--type", "error")
    assert log("error: port 3001 is already in use", "--type", "error") == []
    store.approve(error["id"])
    (fix,) = log("error: port 80 is already in use", "--type", "error", "--fix", "Run make stop.")
    assert (fix["paths"], fix["entry"]["playbook"]["do"]) == (error["paths"], "Run make stop.")


def test_remember_supersedes_only_on_a_stated_change_or_on_request(store, keep):
    old = keep("The staging API runs on port 7010.")
    (flagged,) = store.remember("The staging API runs on port 7020.").staged
    assert (flagged.supersedes, flagged.warnings[0][:20]) == (None, "contradicts approved")
    assert store.remember("We moved the staging API to port 7444.").staged[0].supersedes == old.text
    assert store.remember("Staging is gone.", supersedes=old.id).staged[0].paths == old.paths


def test_an_agent_cannot_bring_a_rejected_memory_back(store):
    (change,) = store.remember(SQUASH).staged
    store.reject(change.id)
    assert f"refl reopen {change.id}" in store.remember(SQUASH).skipped[0].reason


def test_remember_takes_an_expiry_and_a_project(store, project):
    (change,) = store.remember("Freeze.", expires="2w", project=project, importance=5).staged
    entry = change.entry
    assert (entry.expires, entry.importance) == (str(date.today() + timedelta(14)), 5)
    assert entry.project.startswith("local/project-")


@pytest.mark.parametrize(
    "options",
    [
        {"type": "wish"},
        {"fix": "x"},
        {"expires": "soon"},
        {"expires": "2001-01-01"},
        {"importance": 9},
        {"project": "/"},
    ],
)
def test_a_bad_option_stages_nothing(store, options):
    with pytest.raises(BadInput):
        store.remember("Freeze.", **options)
    assert store.pending() == []


def test_an_entry_whose_expiry_cannot_be_read_is_refused(store):
    file = store.root / "memories/shared/note.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("---\nexpires: next week\n---\nFreeze.\n")
    with pytest.raises(BadInput, match="2027-03-01"):
        store.adopt()
