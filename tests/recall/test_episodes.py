import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import pytest

from entries import chat, put, repository
from refl import BadInput, Failed, Store
from refl.formats.transcripts.model import Transcript, Turn
from refl.recall import archive, dates, episodes, terms
from support import GITHUB_TOKEN, git, said, texts

LONG_AGO = "2020-03-01T09:00:00Z"


def turns(store, query, **options):
    return [(hit.session, hit.turn) for hit in store.recall(query, episodes=True, **options)]


def test_episodes_come_only_on_request_and_are_labelled(store, refl):
    transcript = said("The wifi is slow in Lisbon.", user_id="alice")
    assert (store.record(transcript), store.record(transcript)) == (1, 0)
    assert store.recall("Lisbon", user="alice") == []
    assert turns(store, "Lisbon", user="bob") == turns(store, "Lisbon") == []
    assert turns(store, "what is the weather today", user="alice") == []
    (hit,) = store.recall("Lisbon", user="alice", episodes=True)
    assert (hit.tier, hit.reviewed, hit.session, hit.turn) == ("episodic", False, "s1", "t1")
    assert refl("recall", "Lisbon", "--episodes", "--user", "alice").out.startswith("unreviewed")
    assert git(store.root, "status", "--porcelain") == ""


def test_tool_output_is_found_whenever_it_was_recorded_or_archived(store):
    def ran(session, output):
        message = {"id": "t1", "role": "tool", "content": output, "timestamp": LONG_AGO}
        store.record({"session_id": session, "messages": [message]})

    ran("first", "ECONNRESET in the uploader")
    assert turns(store, "ECONNRESET") == [("first", "t1")]
    ran("second", "ECONNRESET in the mailer")
    assert store.curate().compacted.turns == 2
    assert sorted(turns(store, "ECONNRESET")) == [("first", "t1"), ("second", "t1")]
    assert turns(store, "mailer") == [("second", "t1")]


def test_no_secret_reaches_the_database(store):
    store.record(said(f"The deploy token is {GITHUB_TOKEN}."))
    stored = (store.root / ".refl/local" / episodes.FILE).read_bytes().lower()
    assert GITHUB_TOKEN[4:].lower().encode() not in stored


def test_an_approved_entry_comes_before_the_turn_that_it_came_from(store):
    store.record(said("We deploy on Mondays."))
    put(store, "We deploy on Mondays.", approved_at=LONG_AGO)
    assert [hit.reviewed for hit in store.recall("deploy", episodes=True)] == [True, False]


def test_episodes_follow_the_project(store, tmp_path):
    shop = repository(tmp_path / "a/app", "git@example.invalid:team/shop.git")
    blog = repository(tmp_path / "b/app", "git@example.invalid:team/blog.git")
    places = {"shop": {"folder": str(shop)}, "nowhere": {}}
    places["blog"] = {"repository": "https://example.invalid/team/blog"}
    for name, place in places.items():
        turn = Turn("1", "user", "The build is slow.")
        episodes.record(store._layout, Transcript("refl", name, turns=[turn], **place))
    assert sorted(turns(store, "build", project=shop)) == [("nowhere", "1"), ("shop", "1")]
    assert sorted(turns(store, "build", project=blog)) == [("blog", "1"), ("nowhere", "1")]


def test_an_answer_is_found_by_its_question(store):
    store.record(chat("Bo: Hello.", "Bo: Which database do you prefer?", "Ana: Postgres, by far."))
    store.record(chat("Ana: Lunch was fine.", session="s2"))
    found = turns(store, "Which database does Ana prefer?")
    assert found[0] == ("s1", "t3")
    assert ("s2", "t1") not in found


@pytest.mark.parametrize("when", ["on 3 May, 2023", "on May 3rd", "in May 2023", "2023-05-03"])
def test_a_date_in_the_query_counts(store, when):
    for session, timestamp in (("may", "1:56 pm on 3 May, 2023"), ("july", "2023-07-01T10:00Z")):
        store.record(chat("Ana: I fixed the boiler.", session=session, timestamp=timestamp))
    assert turns(store, f"what was fixed {when}")[0] == ("may", "t1")


def test_a_day_alone_is_a_query(store):
    yesterday = f"{date.today() - timedelta(1)}T12:00:00Z"
    store.record(chat("Ana: Fix the boiler.", timestamp=yesterday))
    store.record(chat("Ana: Paint the door.", session="old", timestamp=LONG_AGO))
    assert turns(store, "what happened yesterday") == [("s1", "t1")]


def test_timestamps_in_any_spelling():
    noon = datetime(2023, 5, 8, 12, tzinfo=UTC).timestamp()
    for spelled in ("2023-05-08T14:00:00+02:00", "May 8, 2023", "2023/05/08 (Mon) 02:21"):
        assert dates.seconds_of(spelled) == noon
    for unreadable in (None, "soon", "31 February 2023", "9999-12-31", "0001-01-01"):
        assert dates.seconds_of(unreadable) is None


def test_paging_stays_in_order_within_the_session_and_the_view(store, refl):
    lines = [f"Ana: Step {number}." for number in range(1, 10)]
    store.record(chat(*lines[:4], user_id="ana"))
    store.record(chat("Ana: Elsewhere.", session="s2", user_id="ana"))
    store.record(chat(*lines, user_id="ana"))
    hit = store.recall("4", k=1, user="ana", episodes=True)[0]
    page = store.around(hit.id[:8], 9, 2, "ana")
    assert [each.turn for each in page] == ["t1", "t2", "t3", "t4", "t5", "t6"]
    assert [each.turn for each in store.around(page[-1].id, 0, 9, "ana")][1:] == ["t7", "t8", "t9"]
    shown = refl("recall", "--around", hit.id, "-k", 2, "--user", "ana", "--json").json
    assert [each["text"] for each in shown] == ["Step 3.", "Step 4.", "Step 5."]
    assert "--user" in refl("recall", "--around", hit.id, code=2).err


def write_and_read(root, worker):
    store, added = Store.open(root), 0
    for number in range(15):
        added += store.record(said(f"Marker w{worker}n{number}.", session_id=f"{worker}-{number}"))
        added += store.record(said("Marker of all.", session_id="common"))
        assert store.recall(f"w{worker}n{number}", episodes=True)
        if worker == 0 and number % 5 == 0:
            store.curate()
    return added


def test_processes_write_at_once_and_see_each_other(store):
    store.configure("compact_days", "0")
    with ProcessPoolExecutor(4) as pool:
        assert sum(pool.map(write_and_read, [store.root] * 4, range(4))) == 61
    assert len(store.recall("marker", k=100, episodes=True)) == 61


def test_compaction_loses_nothing_and_changes_no_ranking(store, monkeypatch):
    monkeypatch.setattr(archive, "_BLOCK_TURNS", 7)
    lines = [f'Ana: Note {n} on the kiln: «глазурь» \\ "釉"\r\n\tfired twice.' for n in range(30)]
    old = chat(*lines, timestamp=LONG_AGO)
    store.record(old, chat("Ana: The kiln is cold.", session="new"))
    before = store.recall("kiln 17", k=40, episodes=True)
    compacted = store.curate().compacted
    assert (compacted.turns, store.curate().compacted.turns) == (30, 0)
    assert compacted.bytes_after < compacted.bytes_before
    after = store.recall("kiln 17", k=40, episodes=True)
    assert [(hit.id, hit.text) for hit in after] == [(hit.id, hit.text) for hit in before]
    assert (after[0].tier, after[0].reviewed) == ("archive", False)
    assert texts(store.around(after[0].id, 99, 99)) == [line[5:] for line in lines]
    assert store.record(old) == 0


def test_a_new_tokenizer_indexes_the_archive_again(store, monkeypatch, caplog):
    store.record(chat("Ana: The kiln is cold.", timestamp=LONG_AGO))
    store.curate()
    monkeypatch.setattr(terms, "VERSION", "next")
    assert turns(store, "kiln") == [("s1", "t1")]
    assert "Indexing 1 turn" in caplog.text


def test_migrations_run_once_and_a_newer_database_is_refused(store, monkeypatch):
    store.record(said("The kiln is cold."))
    with monkeypatch.context() as patch:
        later = (*episodes._MIGRATIONS, "CREATE TABLE later (value)")
        patch.setattr(episodes, "_MIGRATIONS", later)
        assert turns(store, "kiln") == turns(store, "kiln") == [("s1", "t1")]
    with pytest.raises(BadInput, match="newer refl"):
        turns(store, "kiln")


@pytest.mark.parametrize("part", ["file", "block"])
def test_damaged_episodes_are_reported_and_never_deleted(store, part):
    store.record(chat("Ana: The kiln is cold.", timestamp=LONG_AGO))
    store.curate()
    file = store.root / ".refl/local" / episodes.FILE
    if part == "file":
        file.write_bytes(b"garbage" * 1000)
    else:
        with closing(sqlite3.connect(file)) as db:
            db.executescript("UPDATE blocks SET data = x'00'")
    with pytest.raises(Failed, match="Move it aside"):
        turns(store, "kiln")
    assert file.exists()
    assert store.recall("kiln") == []
