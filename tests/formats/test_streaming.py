import json
import os
import threading
import tracemalloc

import pytest
import zstandard

from refl import BadInput
from refl.formats.transcripts import records
from refl.formats.transcripts.pieces import MOST_TEXT, MOST_TURNS
from refl.hosts.transcripts import read_transcripts
from sessions import assistant, texts, turns, user, write

FIELDS = {"session_id": "s", "user_id": "ana", "outcome": "failure", "cwd": "/srv/app"}
FORMS = {
    "compact": lambda messages: json.dumps({"messages": messages} | FIELDS),
    "indented": lambda messages: json.dumps({"messages": messages} | FIELDS, indent=1),
    "sessions": lambda messages: json.dumps([{"messages": messages} | FIELDS]),
    "list": json.dumps,
    "lines": lambda messages: "\n".join(map(json.dumps, messages)),
    "utf-16": lambda messages: json.dumps(messages, indent=1).encode("utf-16"),
    "zstd": lambda messages: zstandard.compress(json.dumps(messages).encode()),
}


def conversation(length, width=10):
    return [user(f"{number} é {'x' * width}") for number in range(length)]


@pytest.fixture
def small_window(monkeypatch):
    """Puts a window's edge inside every kind of token, and makes every object a long one."""
    monkeypatch.setattr(records, "_CHUNK", 3)
    monkeypatch.setattr(records, "_LONGEST", 20)


@pytest.mark.parametrize("form", FORMS)
def test_a_long_session_comes_in_pieces_and_is_never_held(form):
    path = write(FORMS[form](conversation(3000, width=6000)))
    seen, heads = 0, set()
    tracemalloc.start()
    try:
        for piece in read_transcripts(path):
            assert sum(len(turn.text) for turn in piece.turns) <= MOST_TEXT
            assert piece.turns[0].id == str(seen + 1)
            seen += len(piece.turns)
            heads.add((piece.session, piece.user, piece.outcome, piece.folder))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (seen, len(heads)) == (3000, 1)
    assert peak < 12e6  # of 18 MB
    if form in ("compact", "indented", "sessions"):
        assert heads == {tuple(FIELDS.values())}


@pytest.mark.parametrize("form", FORMS)
def test_the_window_can_end_anywhere(form, small_window):
    odd = {"n": -1.5e-7, "flags": [True, None, {}], "pad": " " * 40}
    messages = [user('😀 "q" \\ \n é', **odd), assistant("ok", id=1234567890)]
    assert [(turn.id, turn.text) for turn in turns(write(FORMS[form](messages)))] == [
        ("1", messages[0]["content"]),
        ("1234567890", "ok"),
    ]


@pytest.mark.parametrize("cut", ['"ok"', '"content"', ",", ":", "]"])
def test_broken_json_is_located_as_the_standard_library_does(cut, small_window):
    text = json.dumps({"messages": [user("hi " * 30), assistant("ok")]}, indent=2)
    text = "?".join(text.rsplit(cut, 1))
    with pytest.raises(ValueError) as expected:
        json.loads(text)
    with pytest.raises(BadInput, match="not valid JSON") as error:
        next(read_transcripts(write(text)))
    assert str(expected.value) in error.value.problem


def test_a_long_document_may_hold_what_strict_json_forbids(small_window):
    text = '{"messages": [\n{"role": "user", "content": "a\tb\nc \\ud83d"}], "user_id": 7}'
    (piece,) = read_transcripts(write(text))
    assert (piece.user, piece.turns[0].text) == ("7", "a\tb\nc ?")


def test_long_lines_among_others(small_window, caplog):
    lines = [{"messages": [user(name * 40)], "session_id": name} for name in "ab"]
    path = write(write(lines).read_text() + json.dumps(lines[0])[:-9])
    assert [piece.session for piece in read_transcripts(path)] == ["a", "b"]
    assert caplog.text.count("skipped 1 line of broken JSON, from line 3") == 1


def test_documents_in_a_row():
    assert texts(write("\n".join(json.dumps(user(x), indent=2) for x in "ab"))) == ["a", "b"]


def test_ids_stay_as_a_file_grows():
    def ids(length):
        pieces = read_transcripts(write(conversation(length)))
        return [(piece.session, turn.id) for piece in pieces for turn in piece.turns]

    assert ids(2500)[:5] == ids(5)
    assert len({session for session, _ in ids(2500)}) == 1


def test_interleaved_sessions_keep_their_order():
    messages = [user(str(n), session_id=f"s{n % 3}") for n in range(3 * MOST_TURNS + 3)]
    pieces = list(read_transcripts(write(messages)))
    assert max(len(piece.turns) for piece in pieces) <= MOST_TURNS
    said = [int(turn.text) for piece in pieces if piece.session == "s1" for turn in piece.turns]
    assert said == list(range(1, len(messages), 3))


def test_unnamed_sessions_that_open_alike_stay_apart():
    first, second = read_transcripts([{"messages": [user("hi"), user(x)]} for x in "ab"])
    assert first.session != second.session


def test_a_session_in_several_objects_has_no_id_twice():
    source = [{"session_id": "s", "messages": [user(x)]} for x in "ab"]
    assert [turn.id for turn in turns(source)] == ["1", "2"]


@pytest.mark.parametrize("form", ["indented", "lines", "zstd"])
def test_a_pipe(form):
    os.mkfifo("pipe")
    writer = threading.Thread(target=write, args=(FORMS[form](conversation(2000)), "pipe"))
    writer.start()
    assert len(turns("pipe")) == 2000
    writer.join()


def test_an_archive_of_several_frames(caplog):
    frames = (zstandard.compress(write([user(x)]).read_bytes()) for x in "abc")
    assert texts(write(b"".join(frames), "s.jsonl.reset.1")) == ["a", "b", "c"]
    assert not caplog.text


def test_a_cut_off_archive_gives_its_start(caplog):
    packed = zstandard.compress(write(conversation(20_000)).read_bytes())
    assert 0 < len(turns(write(packed[: len(packed) // 2]))) < 20_000
    assert "cut off" in caplog.text
    with pytest.raises(BadInput, match="none of it can be read"):
        turns(write(packed[:30]))
