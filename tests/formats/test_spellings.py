"""Transcripts and times as people and other programs write them."""

import json
from datetime import date

import pytest

from refl import BadInput
from refl.formats.times import moment
from sessions import turns, user, write

SAID = user("Never deploy from the café.")
HOSTS = {
    "refl": [SAID, SAID],
    "claude-code": [{"type": "user", "uuid": "u", "sessionId": "s", "message": SAID}],
    "codex": [{"type": "response_item", "payload": {"type": "message"} | SAID}],
    "openclaw": [{"type": "session", "id": "s"}, {"type": "message", "id": "e", "message": SAID}],
}
SAVED = {
    **{name: lambda text, name=name: text.encode(name) for name in ("utf-8-sig", "utf-16")},
    "no mark": lambda text: text.encode("utf-16-le"),
    "crlf": lambda text: text.replace("\n", "\r\n\t"),
    "capitals": lambda text: text.replace('"user"', '"User"').replace('"message",', '"Message",'),
    "pretty": lambda text: "".join(
        json.dumps(json.loads(x), indent="\t") for x in text.splitlines()
    ),
}
DAYS = [
    *("2031/3/14", "2031.03.14", "14.03.2031", "3/14/2031", "20310314", "14-Mar-2031"),
    *("March 14th, 2031", " 14  march 2031", "2031-03-14t09:00:00", "20310314090000"),
]


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("host", HOSTS)
def test_a_file_saved_in_another_way(host, way, caplog):
    clean = write(HOSTS[host])
    expected = turns(clean)
    assert expected[0].text == SAID["content"]
    assert turns(write(SAVED[way](clean.read_text()), "my séance/a b.JSONL")) == expected
    assert not caplog.text


def last_day(store, timestamp):
    said = [user("I'm in Lisbon until Sunday.", timestamp=timestamp)]
    (change,) = store.learn(said, dry_run=True).would_stage
    return change.entry.expires


def test_a_timestamp_in_any_spelling_dates_the_lesson(store, caplog):
    more = ["Fri, 14 Mar 2031 09:00:00 GMT", "Fri Mar 14 09:00:00 UTC 2031", "2031/03/14 09:00"]
    for timestamp in (*DAYS, *more, 20310314, 20310314090000, 1931245200, date(2031, 3, 14)):
        assert last_day(store, timestamp) == "2031-03-16", timestamp
    assert not caplog.text


@pytest.mark.parametrize("timestamp", ["03/04/2031", "3/14/31", "09:00", 47921.375, "0001-01-01"])
def test_an_unclear_timestamp_is_reported_and_ignored(store, caplog, timestamp):
    assert last_day(store, timestamp) == last_day(store, None)
    assert f"such as '{timestamp}' in turn 1" in caplog.text


@pytest.mark.parametrize("text", DAYS)
def test_a_day_in_an_option(text):
    assert moment(text, +1).date() == date(2031, 3, 14)


def test_an_unclear_day_in_an_option():
    with pytest.raises(BadInput, match="Write 2031-03-04 or 2031-04-03"):
        moment("03/04/2031", +1)
    for text in ("March 14", "a week before 14 March 2031", "31.02.2031"):
        with pytest.raises(BadInput, match="is not a time"):
            moment(text, -1)
