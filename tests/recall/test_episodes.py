"""What holds for recorded turns on both back ends."""

import re
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta

import pytest

from entries import chat, put, repository
from kept import all_that_is_kept
from refl import BadInput, Store
from refl.formats.transcripts.model import Transcript, Turn
from refl.recall import archive, episodes, terms
from refl.recall.history import History
from refl.recall.query import View
from refl.recall.vector_store import Space
from support import git, said, texts

pytestmark = pytest.mark.usefixtures("backend")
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
    monkeypatch.setattr(archive, "BLOCK_TURNS", 7)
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


HOSTILE = ["a\0b", "\uffff0000", "'; DROP TABLE turns; --", "%s %(x)s ? \\N \\.", '{a,"b"}', "NULL"]
HOSTILE += [
    "tab\there\r\nend",
    "Ünï/код/名前",
    "".join(map(chr, range(0x4E00, 0x6E00))),
    "w" * 100_000,
]


@pytest.mark.parametrize("is_archived", [False, True])
def test_any_text_in_any_field_comes_back_as_it_was(store, is_archived):
    layout = store._layout
    for odd in HOSTILE:
        episodes.record(
            layout, Transcript("refl", odd, odd, [Turn(odd, odd, f"kiln {odd}", odd, odd)])
        )
    with episodes.opened(layout) as kept:
        assert not is_archived or kept.compact(time.time() + 1).turns == len(HOSTILE)
    for odd in HOSTILE:
        (hit,) = store.recall(f"kiln {odd}", user=odd, episodes=True)
        assert (hit.session, hit.turn, hit.role, hit.name, hit.timestamp) == (odd,) * 5
        assert episodes.last_turns(layout, odd, odd, 5) == [Turn(odd, odd, f"kiln {odd}", odd, odd)]
        history = History(layout, odd, odd)
        history.add([{odd: odd}, odd])
        assert (history.pop(), [item for _, item in history.items(None)]) == (odd, [{odd: odd}])
        with pytest.raises(BadInput, match="No recorded turn"):
            store.around(odd, user=odd)


def test_lone_surrogates_are_replaced(store):
    odd = "kiln \ud800"
    transcript = Transcript("refl", odd, odd, [Turn(odd, "user", odd, odd)])
    assert [episodes.record(store._layout, transcript) for _ in range(2)] == [1, 0]
    assert texts(store.recall(odd, user=odd, episodes=True)) == ["kiln ?"]
    History(store._layout, odd, odd).add([odd])
    assert History(store._layout, odd, odd).pop() == "kiln ?"


def test_other_users_words_have_no_effect_on_a_search(store):
    store.record(said("The configuration is in TOML.", "Lunch was fine.", user_id="alice"))
    before = store.recall("config", user="alice", episodes=True, explain=True)
    store.record(said(" ".join(f"config{a}{a}x" for a in "abcdfghjklmn"), user_id="bob"))
    assert store.recall("config", user="alice", episodes=True, explain=True) == before != []


def test_a_forgotten_turn_leaves_no_word_or_speaker(store):
    layout, kept = store._layout, Turn("1", "user", "The kiln is cold.", "Ana")
    gone = [Turn("2", "user", "My zeppelin is mauve.", "Quentin"), Turn("3", "tool", "zeppelins")]
    episodes.record(layout, Transcript("refl", "s", turns=[kept, *gone]))
    assert turns(store, "zeppelin")
    store.configure("compact_days", "0")
    store.curate()
    episodes.forget(layout, Transcript("refl", "s", turns=gone))
    assert (turns(store, "zeppelin"), turns(store, "kiln")) == ([], [("s", "1")])
    assert not re.search("zeppelin|mauv|quentin", all_that_is_kept(store).lower())
    episodes.forget(layout, Transcript("refl", "s", turns=[kept]))
    with episodes.opened(layout) as opened:
        assert opened.sessions() == [] and {each.bytes for each in opened.sizes()} == {0}


def test_a_sessions_last_turns_are_its_own_users(store):
    store.record(said("One.", "Two.", user_id="alice"), said("Other.", user_id="bob"))
    store.record(said("One.", "Two.", "Three.", user_id="alice"))
    assert texts(episodes.last_turns(store._layout, "s1", "alice", 2)) == ["Two.", "Three."]
    assert episodes.last_turns(store._layout, "s1", None, 2) == []


def test_a_history_keeps_its_order_and_never_reuses_a_number(store):
    own, other = (History(store._layout, "s1", user) for user in ("alice", None))
    other.add(["theirs"])
    added = own.add(["a", "b", "c"])
    assert (own.items(None), own.items(2), own.items(0)) == (added, added[1:], [])
    assert own.pop() == "c" and own.add(["d"])[0][0] > added[-1][0]
    own.clear()
    assert (own.items(None), own.pop(), other.pop()) == ([], None, "theirs")


def test_vectors_are_kept_for_spoken_turns_in_view(store):
    numpy = pytest.importorskip("numpy")
    store.record(chat("Ana: One.", "tool: Two.", "Ana: Three.", user_id="alice"))
    store.record(said("Four.", user_id="bob"))
    axes = numpy.eye(3, dtype="f4")
    spaces = {Space("test"): axes, Space("test", "words"): -axes}
    with episodes.turns_in(store._layout, None) as everyones:
        for space, vectors in spaces.items():
            rows = everyones.vectors.missing(space)
            assert list(map(everyones.text, rows)) == ["Four.", "Three.", "One."]
            everyones.vectors.keep(space, rows, vectors)
    with episodes.turns_in(store._layout, View(store.root, "alice", store.root)) as own:
        for space, vectors in spaces.items():
            assert own.vectors.missing(space) == own.vectors.missing(space, rows[1:]) == []
            assert own.vectors.similarities(space, vectors[1]) == {rows[1]: 1, rows[2]: 0}
    store.purge(user="bob")
    with episodes.turns_in(store._layout, None) as everyones:
        assert [everyones.vectors.missing(space, rows) for space in spaces] == [rows[:1]] * 2
