import subprocess
import sys
import time

import pytest

from entries import put
from postgres import query
from refl.errors import Unavailable
from refl.recall import counts, events, tally, usage
from refl.recall.counts import ApprovalNote
from refl.recall.postgres import waiting_counts
from refl.recall.tally import Event
from refl.recall.usage import Use


@pytest.fixture
def layout(store):
    return store._layout


def times_in(url):
    return query(url, "SELECT sum(times) FROM uses")[0][0]


def test_uses_add_up_and_can_be_erased(backend, layout):
    usage.note(layout, ["skill:a", "skill:a", "skill:b\0"], 7)
    usage.note(layout, ["skill:a"], 5)
    assert usage.counts(layout) == {"skill:a": Use(3, 7), "skill:b\0": Use(1, 7)}
    counts.of(layout).erase_uses({"skill:b\0", "skill:c"})
    assert usage.counts(layout).keys() == {"skill:a"}


def test_a_session_and_a_turn_count_once_and_a_call_each_time(backend, layout):
    name = "".join(map(chr, range(0x4E00, 0x6E00))) + "\0\ud800"
    said = Event("correction", "", 5, name, name, turn="t")
    for _ in range(2):
        tally.note(layout, "served", ["a", "a"], name, 5, user=name)
        tally.note(layout, "stopped", ["a", "a"], name, 5, user=name)
        tally.add(layout, [said, said])
    found = events.of(layout)
    assert {e.what: e.times for e in found} == {"served": 1, "stopped": 4, "correction": 1}
    assert [(e.session, e.user) for e in found] == [(f"{name[:-1]}?",) * 2] * 3


def test_events_are_chosen_by_their_users_folders(backend, layout):
    for user in ("alice", "Alice", None):
        tally.note(layout, "served", ["a"], "s1", user=user)
    own = events.of(layout, ["memories/users/alice", "memories/shared"])
    assert sorted(each.user for each in own) == ["", "alice"] and events.of(layout, []) == []
    counts.of(layout).erase_events(own, None)
    assert [each.user for each in events.of(layout)] == ["Alice"]


def test_notes_of_approvals_are_found_by_change(backend, layout):
    notes = [ApprovalNote("a", "1", None, []), ApprovalNote("b", "2", "head", [0, 9])]
    counts.of(layout).note_approvals(notes)
    assert counts.of(layout).approval_notes("b") == notes[1:]


def test_processes_with_separate_local_state_share_their_counts(on_postgres, store, tmp_path):
    id = put(store, "We deploy on Mondays.").id
    for name in ("one", "two"):
        code = f"import os, refl; os.environ['REFL_STATE_DIR'] = {str(tmp_path / name)!r}"
        code += "; refl.Store.open().recall('deploy'); os._exit(0)"
        subprocess.run([sys.executable, "-c", code], check=True)
    assert usage.counts(store._layout)[f"memory:{id}"].times == 2
    assert not [*tmp_path.rglob("usage.*")]


def test_a_servers_counts_wait_through_an_outage_and_are_written_when_it_stops(
    on_postgres, layout, postgres_server, monkeypatch, caplog
):
    monkeypatch.setattr(waiting_counts, "_SECONDS", 600)
    usage.note(layout, ["memory:a"])
    with waiting_counts.buffered():
        usage.note(layout, ["memory:a"])
        assert times_in(on_postgres) == 1
        with postgres_server.down():
            usage.note(layout, ["memory:a"])
            waiting_counts.flush()
    assert times_in(on_postgres) == 3 and not caplog.text


def test_a_servers_counts_are_written_unasked(on_postgres, layout, monkeypatch):
    monkeypatch.setattr(waiting_counts, "_SECONDS", 0.01)
    assert usage.counts(layout) == {}
    with waiting_counts.buffered():
        usage.note(layout, ["memory:a"])
        assert any(times_in(on_postgres) or time.sleep(0.05) for _ in range(600))


def test_counts_that_are_lost_are_told_of(on_postgres, layout, postgres_server, caplog):
    with postgres_server.down():
        usage.note(layout, ["memory:a"])
        with waiting_counts.buffered():
            tally.note(layout, "served", ["a", "b"], "s1")
        with pytest.raises(Unavailable):
            tally.add(layout, [Event("spoke", "", 5, "s1")])
    assert "This use was not counted" in caplog.text and "2 counts of use were lost" in caplog.text


def test_a_count_that_waited_does_not_bring_back_an_erased_user(on_postgres, layout):
    noted = time.time()
    counts.of(layout).erase_events([], "alice")
    for user in ("alice", "bob"):
        tally.note(layout, "served", ["a"], "before", noted, user=user)
    tally.note(layout, "served", ["a"], "after", user="alice")
    found = {(each.user, each.session) for each in events.of(layout)}
    assert found == {("bob", "before"), ("alice", "after")}
