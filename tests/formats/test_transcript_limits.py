import json
from contextlib import closing

import pytest
import zstandard

from refl import BadInput
from refl.formats.transcripts import database, limits, opening, records
from refl.learn import intake
from sessions import Hermes, texts, user, write

RULE = "Never deploy on Fridays."
DEEP = json.loads("[" * 201 + "]" * 201)
OVER = {
    "long": (user("x" * 20_000), "over the limit"),
    "many values": (user([{}] * 600), "over the limit"),
    "long in sum": (user("x" * 6000, a="x" * 6000, b="x" * 6000), "over the limit"),
    "deep": (user(DEEP), "nested more than 200 levels deep"),
}


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "LARGEST_RECORD", 10_000)
    monkeypatch.setattr(database, "LARGEST_RECORD", 32_000)
    monkeypatch.setattr(records, "_CHUNK", 100)
    monkeypatch.setattr(records, "_LONGEST", 1000)


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("kind", OVER)
def test_a_line_over_a_limit_is_skipped(small_limits, caplog, kind, place):
    record, why = OVER[kind]
    lines = [user("a"), user("b" * 9000)]
    lines.insert(place, record)
    assert texts(write(lines)) == ["a", "b" * 9000]
    assert caplog.text.count(f"skipped 1 line {why}") == 1
    assert f"from line {place + 1}." in caplog.text


@pytest.mark.parametrize("kind", OVER)
def test_a_document_with_such_a_message_is_refused(small_limits, kind):
    record, why = OVER[kind]
    path = write(f'{{"messages": [\n {json.dumps(user("a" * 5000))},\n {json.dumps(record)}]}}')
    with pytest.raises(BadInput, match=f"line 3 is {why}"):
        texts(path)


def test_a_session_on_one_line_has_no_limit(small_limits):
    assert len(texts(write([{"messages": [user("hello")] * 2000}]))) == 2000


def test_data_that_holds_itself():
    message = user([])
    message["content"] += [message, message]
    with pytest.raises(BadInput, match="nested more than"):
        texts([message])


def test_a_row_over_the_limit_is_skipped(small_limits, caplog):
    hermes = Hermes("state.db")
    with closing(hermes.db):
        hermes.start("s", user("a"), user("x" * 40_000), user("b" * 30_000))
    assert texts("state.db") == ["a", "b" * 30_000]
    assert caplog.text.count("Skipped row 2 ") == 1


def test_an_archive_that_grows_too_much(monkeypatch):
    monkeypatch.setattr(opening, "_ANY_ARCHIVE", 1000)
    ordinary = write([user(f"Message {number}") for number in range(2000)]).read_bytes()
    assert len(texts(write(zstandard.compress(ordinary)))) == 2000
    with pytest.raises(BadInput, match="1,000 times its size"):
        texts(write(zstandard.compress(b"\n" * 1_000_000)))


def test_a_long_turn_loses_its_middle_and_no_half_secret_stays(store, monkeypatch, caplog):
    monkeypatch.setattr(intake, "LONGEST_TEXT", 60_000)
    key = "-----BEGIN PRIVATE KEY-----\n" + "QUJDREVG" * 200 + "\n-----END PRIVATE KEY-----"
    source = [user(f"Start.\n\n{'word ' * 20_000}{key}{' word' * 5800}\n\n{RULE}", id="t7")]
    (piece,) = intake.pieces(source, None)
    assert len(piece.turns[0].text) < 60_000
    assert "QUJD" not in piece.turns[0].text
    assert "the middle of 1 turn of over 60,000 characters, from turn t7" in caplog.text
    store.learn(source)
    assert [each.text for each in store.suggestions()] == [RULE]
