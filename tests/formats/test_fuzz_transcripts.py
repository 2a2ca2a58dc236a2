"""Whatever a transcript holds, reading it gives turns or one of refl's own errors."""

import copy
import json
import os
from contextlib import closing, suppress
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
import zstandard
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from refl import ReflError
from refl.claims.relation import is_alike, relate, updated
from refl.formats.times import instant, moment
from refl.formats.transcripts import records
from refl.formats.transcripts.model import Turn
from refl.hosts.hermes import harness
from refl.hosts.transcripts import read_transcripts
from refl.learn.detector import classifier, kinds, passages, wording
from refl.learn.detector.speech import Speech, sentences
from sessions import Hermes, assistant, insert, user, write

SCALE = int(os.environ.get("FUZZ_SCALE", "1"))  # multiplies the number of examples


def examples(number):
    return settings(
        max_examples=number * SCALE,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


RULE, TIME = "No, we use pnpm, not npm. Tomorrow we continue with the export tests.", 1772355600
USE = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "make"}}
RESULT = {"type": "tool_result", "tool_use_id": "c", "content": "Error: no", "is_error": True}
CALL = {"id": "d", "function": {"name": "skill", "arguments": '{"name": "ship"}'}}
OWN = [
    user("Deploy the site.", id="t1", name="Ana", timestamp=TIME, user_id="ana"),
    assistant([USE], tool_calls=[CALL], tools_used=[{"tool_name": "sh", "tool_data": {}}]),
    user([RESULT]),
    {"role": "tool", "command": "make all", "exit_code": 0, "content": "ok"},
    assistant("Port 80.", expert_content="Use port 8080.", shadow_content="Port 81."),
    user(RULE, timestamp=TIME),
]
CODEX = [
    ("session_meta", {"id": "s", "cwd": "/a", "source": "cli", "git": {"repository_url": "a:b"}}),
    ("response_item", {"type": "function_call", "name": "write_stdin", "arguments": "{}"}),
    ("response_item", {"type": "function_call_output", "call_id": "c", "output": "Exit code 1"}),
    ("event_msg", {"type": "user_message", "message": "Go on."}),
    ("event_msg", {"type": "thread_rolled_back", "num_turns": 1}),
    ("response_item", user([{"type": "input_text", "text": RULE}], type="message")),
]
OPENCLAW = [
    assistant([{"type": "toolCall", "id": "c", "name": "exec", "arguments": {"command": "ls"}}]),
    {"role": "toolResult", "toolName": "exec", "content": "no", "details": {"exitCode": 1}},
    user(RULE, provenance={"kind": "external_user"}),
]
VALID = {
    "session": [{"session_id": "s", "cwd": "/a", "outcome": "success", "messages": OWN}],
    "messages": OWN,
    "claude-code": [
        {"type": each["role"], "uuid": f"u{n}", "sessionId": "s", "cwd": "/a", "timestamp": TIME}
        | {"message": each}
        for n, each in enumerate([assistant([USE]), user([RESULT]), user(RULE)])
    ],
    "codex": [{"type": kind, "timestamp": TIME, "payload": payload} for kind, payload in CODEX],
    "openclaw": [
        {"type": "session", "id": "s", "cwd": "/a"},
        *(
            {"type": "message", "id": f"e{n}", "parentId": f"e{n - 1}", "message": each}
            for n, each in enumerate(OPENCLAW)
        ),
        {"type": "leaf", "id": "x", "parentId": "e2", "targetId": "e2"},
    ],
}

WORDS = """always never use we don't I'm until for the next week 99999999999 March 31 from to now
    not instead of before one hundred twenty-two ² ٣ İ ß \u017f \ud83d \0 ` `1` `x` " ' ** ```
    <a> </a> <refl> . ? ! , : ; - 1. 3pm 0:00 v1.2 a/b npm pnpm remember please fuck but because"""
prose = st.lists(
    st.tuples(
        st.sampled_from(WORDS.split()) | st.text(max_size=3), st.sampled_from([" ", "", "\n"])
    )
).map(lambda pairs: "".join(map("".join, pairs)))
TELLING = [
    *("user", "assistant", "tool", "message", "leaf", "function_call", "shell_call_output"),
    *("", " ", "\0", "\ud83d", "/\0", "../..", "x" * 5000, "/" + "x" * 5000, "9" * 5000, "²"),
    *("0001-01-01", "9999-12-31", "2999-12-31T23:59-23:59", "a:b\nc", '{"exit_code": 1}', 10**30),
]
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(TELLING) | prose
KEYS = st.sampled_from(["type", "role", "content", "text", "id", "command", "messages", "output"])
values = st.recursive(
    scalars, lambda x: st.lists(x, max_size=3) | st.dictionaries(KEYS, x, max_size=3), max_leaves=5
)


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@st.composite
def damaged(draw):
    """A valid transcript with a few fields replaced or removed."""
    data = copy.deepcopy(VALID[draw(st.sampled_from(list(VALID)))])
    every = list(places(data))
    for number in draw(st.lists(st.integers(0, len(every) - 1), min_size=1, max_size=4)):
        holder, key = every[number]
        holder[key] = draw(values)
        if isinstance(holder, dict) and draw(st.integers(0, 5)) == 5:
            del holder[key]
    return data


def read(source, **options):
    with suppress(ReflError):
        for piece in read_transcripts(source, **options):
            assert piece.session
            for turn in piece.turns:
                f"{piece.session}{piece.user}{turn.id}{turn.role}{turn.text}{turn.name}".encode()


@pytest.mark.parametrize("form", VALID)
def test_the_samples_are_valid(store, form):
    assert "We use pnpm, not npm." in [each.text for each in store.learn(write(VALID[form])).staged]


OPENINGS = [
    b"",
    b"{",
    b"[",
    b"\xff\xfe",
    b"\xef\xbb\xbf",
    b"\x28\xb5\x2f\xfd",
    b"SQLite format 3\0",
]


@examples(100)
@given(st.sampled_from(OPENINGS), st.binary(), st.booleans())
def test_any_bytes(opening, data, packed):
    read(write(zstandard.compress(opening + data) if packed else opening + data))


@examples(100)
@given(st.sampled_from(list(VALID)), st.integers(0, 1000), st.integers(0, 9), st.binary(max_size=4))
def test_spliced_bytes_in_a_long_file(monkeypatch, form, at, lost, inserted):
    monkeypatch.setattr(records, "_CHUNK", 50)
    monkeypatch.setattr(records, "_LONGEST", 100)
    for data in (write(VALID[form]).read_bytes(), json.dumps(VALID[form], indent=1).encode()):
        read(write(data[:at] + inserted + data[at + lost :]))


@examples(100)
@given(damaged())
def test_any_value_in_any_field(data):
    read(write(data))
    read(data)


COLUMNS = ["session_id", "role", "content", "tool_call_id", "tool_calls", "timestamp", "compacted"]
cells = st.none() | st.floats() | st.binary() | st.text() | values.map(json.dumps)


@examples(20)
@given(st.dictionaries(st.sampled_from(COLUMNS), cells), cells)
def test_any_value_in_a_database(row, config):
    Path("state.db").unlink(missing_ok=True)
    hermes = Hermes("state.db")
    with closing(hermes.db):
        hermes.start("s", user(RULE), model_config=config, parent_session_id="s")
        insert(hermes.db, "messages", **{"session_id": "s"} | assistant("ok") | row)
    read("state.db", since=datetime(2020, 1, 1, tzinfo=UTC))


@examples(25)
@given(damaged())
@example([user(RULE, timestamp="9999-12-31")])  # the note's last day overflowed
def test_learning_from_any_value(store, data):
    with suppress(ReflError):
        json.dumps(store.learn(write(data)).to_json(), default=str)


@examples(100)
@given(prose | st.text())
@example('Always use `5"x" there.')  # a stray backtick made 5 look like a literal's number
def test_the_detector_on_any_text(text):
    said = sentences(text)
    assert all(0 <= each.start < each.end <= len(text) for each in said)
    scores = classifier.score(Speech(Turn("t1", "user", text), said, date(2026, 3, 1)), False)
    for passage in passages.lasting(text, said, [max(score, 1) for score in scores]):
        assert 0 <= passage.start < passage.end <= len(text)
    for each in said:
        kinds.entry_for(wording.lesson(each.text), date(2026, 3, 1), corrects=False)


@examples(100)
@given(prose, prose, prose)
def test_claims_on_any_text(shared, one, other):
    old, new = f"{shared} {one}", f"{shared} {other}"
    assert relate(old, new) in ("same", "contradicts", None)
    updated(old, new)
    is_alike(old, new)


@pytest.mark.parametrize("filler", [" ", "curl "])
def test_a_long_command_does_not_hang(store, filler):
    command = f"make {filler * 100_000}x"
    assert store.learn(
        [{"role": "tool", "command": command, "exit_code": 1}], dry_run=True
    ).sessions


def test_an_unclosed_wrapper_does_not_hang():
    text = "<untrusted_tool_result>\n" + "\n\na" * 500_000
    assert harness.output(text).text == text


@examples(100)
@given(scalars | st.text("0123456789-/.:+ TZdw", max_size=25))
def test_any_time(value):
    if time := instant(value):
        time.timestamp()
    with suppress(ReflError):
        moment(str(value), -1).timestamp()
