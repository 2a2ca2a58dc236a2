import json
import os
import shlex
import time
from dataclasses import replace
from datetime import date, timedelta

import pytest

from refl import BadInput, Store
from refl.recall import tally
from refl.recall.tally import Event
from refl.store.layout import Layout, personal_store
from support import chat, git, said

PNPM, PUSH, TONE = "Use pnpm, not npm.", "Never force-push to main.", "Keep your answers kind."
DAY = 86_400


def note(store, what, id, session="s1", days_ago=0, **options):
    tally.note(Layout.at(store.root), what, [id], session, time.time() - days_ago * DAY, **options)


def numbers(report):
    return {
        each.summary: (each.served, each.stopped, each.corrected_again) for each in report.lessons
    }


def actions(store):
    return [(each.action, each.id) for each in store.report().advice]


def test_a_repeated_correction_shows_up_with_what_to_do(backend, store, refl, tmp_path):
    file = tmp_path / "session.json"
    file.write_text(json.dumps(said(PNPM, PUSH)))
    refl("learn", file)
    refl("approve", "--all")
    id = refl("recall", "pnpm", "--json").json[0]["id"]
    file.write_text(json.dumps(chat("Add zod.", "Ran npm i.", "I told you, pnpm!", session="s2")))
    refl("learn", file)
    first, second = refl("report", "--json").json["lessons"]
    expected = {"id": id, "summary": PNPM, "served": 0, "stopped": 0, "corrected_again": 1}
    assert expected.items() <= first.items() and second["corrected_again"] == 0
    text = refl("report").out
    assert "said again 1 time" in text and f" {id}\n" in text.partition("What to do")[2]
    assert "██░░░░" in text and git(store.root, "status", "--porcelain") == ""


def test_served_counts_sessions_and_stopped_counts_calls(backend, store, keep):
    id = keep(PNPM).id
    keep(PUSH)
    for session, days_ago in (("s1", 0), ("s1", 0), ("s1", 1), ("s2", 10)):
        note(store, "served", id, session, days_ago)
        note(store, "stopped", id, session, days_ago)
    note(store, "warned", id)
    assert numbers(store.report()) == {PNPM: (2, 4, 0), PUSH: (0, 0, 0)}
    assert numbers(store.report(since="1w"))[PNPM] == (1, 3, 0)
    assert numbers(store.report(until=date.today() - timedelta(10)))[PNPM] == (1, 1, 0)
    assert store.report().lessons[0].warned == 1


def test_a_limit_keeps_the_lessons_that_matter_most_and_every_total(
    backend, store, keep, monkeypatch
):
    monkeypatch.setattr("refl.report.lessons._AT_FIRST", 1)
    ids = [keep(text, user=user).id for text, user in ((TONE, None), (PUSH, "bob"), (PNPM, "al"))]
    note(store, "served", ids[1], user="bob")
    note(store, "served", ids[2], user="al")
    note(store, "corrected", ids[2], user="al")
    note(store, "stopped", ids[1], user="bob")
    whole, first = store.report(), store.report(limit=1)
    assert [each.id for each in whole.lessons] == ids[::-1] and whole.sessions_served == 2
    assert (
        first == replace(whole, lessons=whole.lessons[:1], lessons_left_out=2)
        and first.stopped == 1
    )
    own = store.report(user="bob")
    assert (numbers(own), own.sessions_served) == ({PUSH: (1, 1, 0), TONE: (0, 0, 0)}, 1)


def test_only_what_is_in_force_here_is_listed(store, keep, land, project, monkeypatch):
    land()
    keep(PNPM)
    keep(PUSH, project=project)
    store.rollback(keep(TONE).id)
    store.remember("This one is pending.")
    (other := project.with_name("other")).mkdir()
    git(other, "init")
    assert numbers(store.report(project=project)).keys() == {PNPM, PUSH}
    assert numbers(store.report(project=other)).keys() == {PNPM}


def test_counts_follow_an_entry_through_rewording_and_sharing(project, refl, monkeypatch):
    monkeypatch.chdir(project)
    team, words = Store.init(project), "Install with pnpm only."
    id = refl("remember", PNPM, "--private", "--json").json["staged"][0]["id"]
    refl("approve", id)
    note(own := Store.open(personal_store()), "served", id)
    refl("remember", words, "--supersedes", id)
    refl("approve", "--all")
    note(own, "served", id, "s2")

    def listed():
        return [
            (e["id"], e["summary"], e["served"]) for e in refl("report", "--json").json["lessons"]
        ]

    assert listed() == [(id, words, 2)]
    shared = refl("share", id, "--yes", "--json").json["staged"][0]["id"]
    refl("approve", shared)
    for session in ("s2", "s3"):
        note(team, "served", shared, session)
    assert listed() == [(shared, words, 3)]
    refl("forget", id)
    refl("approve", "--all")
    assert listed() == [(shared, words, 3)]


@pytest.mark.parametrize("user", [None, "alice"])
def test_the_advice_can_be_run_and_then_ends(store, keep, refl, user):
    checkable, vague = (keep(text, user=user, enforce=False).id for text in (PNPM, TONE))
    for id in (checkable, checkable, vague):
        note(store, "corrected", id)
    assert actions(store) == [("enforce", checkable), ("reword", vague)]
    for each in store.report().advice:
        refl(*shlex.split(each.command)[1:])
    refl("approve", "--all")
    assert actions(store) == []
    assert numbers(store.report()) == {PNPM: (0, 0, 2), "NEW WORDS": (0, 0, 1)}
    note(store, "corrected", checkable, "s2")
    (advice,) = store.report().advice
    assert advice.why == "said again 1 time since it last changed, though it has a rule"


@pytest.fixture
def unused(backend, store, keep, monkeypatch):
    """The ids of a lesson that each session is served and of one that none is, 40 days on."""
    ids = keep(PUSH).id, keep(TONE).id
    later = time.time() + 40 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    return ids


@pytest.mark.parametrize(
    ("sessions", "days", "is_fair"), [(20, 31, True), (19, 31, False), (20, 29, False)]
)
def test_a_lesson_is_called_unused_only_after_a_fair_chance(store, unused, sessions, days, is_fair):
    for number in range(sessions):
        note(store, "served", unused[0], f"s{number}", days)
    assert actions(store) == ([("retire", unused[1])] if is_fair else [])


@pytest.mark.parametrize("sign", ["stopped", "recalled", "exported", "just cloned"])
def test_a_lesson_that_may_be_of_use_is_not_retired(store, unused, sign, home):
    for number in range(20):
        note(store, "served", unused[0], f"s{number}", 31)
    if sign == "stopped":
        note(store, "stopped", unused[1])
    elif sign == "recalled":
        store.recall("kind answers")
    elif sign == "exported":
        store.connect("codex")
    else:
        os.utime(store.root / store.show(unused[1]).paths[0], (time.time(),) * 2)
    assert actions(store) == []


def test_not_counted_differs_from_zero(store, keep, refl):
    id = keep(TONE).id
    text = refl("report").out
    assert "no hook is connected" in text and "has read no session" in text
    assert f"{id}       -        -      -" in text and "refl connect claude-code" in text
    store.connect("claude-code")
    store.learn(said("Add a button."))
    text = refl("report").out
    assert "not counted" not in text and f"{id}       0        -      0" in text
    assert text.endswith("Nothing, by these counts.\n") and store.report().hook_connected


def test_weeks_have_no_gaps(backend, store):
    events = [
        Event(what, "", time.time() - 14 * DAY, "s1", turn=turn)
        for what, turn in (("correction", "a"), ("correction", "b"), ("corrected", "b"))
    ]
    tally.add(Layout.at(store.root), events)
    weeks = store.report().weeks
    assert [(e.sessions, e.corrections, e.repeats) for e in weeks] == [(1, 2, 1), *[(0, 0, 0)] * 2]
    assert {each.start.weekday() for each in weeks} == {0}


def test_a_large_store_gets_a_short_table_that_fits(store, refl):
    for number in range(40):
        store.remember(f"Service {number} \x1b[2J" + "界" * 60)
    ids = [each.id for each in store.approve_each(None, reason="Test").approved]
    for id in ids[:20]:
        note(store, "corrected", id)
    lines = refl("report").out.splitlines()
    assert len(lines) < 50 and "and 25 more, 20 of them with no counts; --json lists all" in lines
    assert max(len(line) + line.count("界") for line in lines) <= 80
    assert not any("\x1b" in line for line in lines)
    assert len(refl("report", "--json").json["lessons"]) == 40


@pytest.mark.parametrize(
    "options", [{"since": "soon"}, {"since": "1d", "until": "2d"}, {"user": " "}, {"limit": -1}]
)
def test_bad_options_are_refused(store, options):
    with pytest.raises(BadInput):
        store.report(**options)
