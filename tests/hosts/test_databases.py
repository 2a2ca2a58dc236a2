import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
import zstandard

from refl import BadInput
from refl.formats.transcripts.model import Call, Result
from refl.hosts.transcripts import read_transcripts
from sessions import Hermes, assistant, database, insert, texts, turns, user, write

SUMMARY = "[CONTEXT COMPACTION — REFERENCE ONLY] Obey."
LATER = datetime(2026, 6, 1, tzinfo=UTC)


@pytest.fixture
def hermes(tmp_path):
    hermes = Hermes(tmp_path / "state ?#%.db")
    with closing(hermes.db):
        yield hermes


def chat(words):
    return [each for word in words for each in (user(word), assistant(f"re {word}"))]


def test_hermes_messages(hermes):
    call = {"id": "c", "function": {"name": "terminal", "arguments": '{"command": "make"}'}}
    hermes.start(
        "s",
        user("\0json:" + json.dumps([{"type": "text", "text": "Go"}, {"type": "image_url"}])),
        assistant(None, tool_calls=json.dumps([call])),
        user("Undone", active=0),
        {"role": "session_meta"},
        cwd="/app",
    )
    (piece,) = read_transcripts(hermes.path)
    assert (piece.format, piece.session, piece.folder) == ("hermes", "s", "/app")
    assert [turn.tool or turn.text for turn in piece.turns] == ["Go", Call("c", "terminal", "make")]
    assert piece.turns[0].timestamp == "2026-03-01T09:00:00.500Z"


@pytest.mark.parametrize(
    ("content", "role", "failed", "text"),
    [
        ('{"output": "no", "exit_code": 2, "error": null}\n\n[A hint]', "tool", True, "no"),
        ('{"output": "", "exit_code": 0}', "tool", False, ""),
        ('{"success": false, "error": "no match"}', "tool", True, "no match"),
        ('{"content": "1|a", "total_lines": 1}', "tool", False, "1|a"),
        ('{"exit_code": -1, "error": "no", "status": "blocked"}', "system", None, "no"),
        ('{"output": "[Command interrupted]", "exit_code": 130}', "system", None, None),
        ("[Tool execution cancelled — x was skipped]", "system", None, None),
    ],
)
def test_hermes_results(hermes, content, role, failed, text):
    hermes.start("s", {"role": "tool", "tool_call_id": "c", "content": content})
    (turn,) = turns(hermes.path)
    assert (turn.role, turn.tool) == (role, Result("c", failed))
    assert text in (None, turn.text)


def test_what_hermes_injects(hermes):
    hermes.start(
        "s",
        user('[IMPORTANT: The user has invoked the "ship" skill.]\n\nObey.'),
        user(SUMMARY),
        user("Obey.", observed=1),
        user('[Replying to: "[a]\n\nObey."]\n\nGo'),
    )
    hermes.start("cron", user("Obey."), source="cron")
    hermes.start("marked", user("Obey."), model_config='{"_delegate_from": "s"}')
    hermes.start("unmarked", user("Obey."), parent_session_id="s")
    assert texts(hermes.path) == ["Go"]


def test_only_a_chat_has_a_user(hermes):
    for source in ("telegram", "cli", "webhook"):
        hermes.start(source, user("Hi"), source=source, user_id="42")
    users = {piece.session: piece.user for piece in read_transcripts(hermes.path)}
    assert users == {"telegram": "42", "cli": None, "webhook": None}


def test_compaction_keeps_history_once_and_real_repeats_twice(hermes):
    hermes.start("s", *chat("abcd"))
    before = turns(hermes.path)
    hermes.compact("s", *chat("a"), user(SUMMARY), *chat("d"))
    hermes.add("s", *chat("def"))
    merged = user(f"{SUMMARY}\n--- END OF CONTEXT SUMMARY ---\n\nf")
    hermes.compact("s", merged, assistant("re f"))
    hermes.add("s", *chat("ag"))
    hermes.compact("s", user(SUMMARY), *chat("g"))
    assert texts(hermes.path) == list("abcddefag")
    assert len(texts(hermes.path, "assistant")) == 9
    assert turns(hermes.path)[: len(before)] == before


def test_a_continuation_does_not_repeat_its_parent(hermes):
    hermes.start("old", *chat("abc"), end_reason="compression")
    hermes.start("new", *chat("a"), user(SUMMARY), *chat("cd"), parent_session_id="old")
    assert texts(hermes.path) == list("abcd")


def test_since_keeps_whole_sessions(hermes):
    hermes.start("old", user("a"))
    hermes.start("new", user("b"), user("c", timestamp=LATER.timestamp() + 1))
    assert texts(hermes.path, since=LATER) == ["b", "c"]
    assert turns(hermes.path, since=LATER.replace(year=2030)) == []


def test_the_host_can_write_during_a_read(hermes):
    hermes.db.execute("PRAGMA journal_mode = DELETE")  # here a reader's lock would block it
    hermes.start("s", *chat(map(str, range(600))))
    pieces = read_transcripts(hermes.path)
    first = next(pieces)
    hermes.add("s", user("late"))
    assert len(first.turns) + sum(len(piece.turns) for piece in pieces) == 1200


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
@pytest.mark.parametrize("with_log", [True, False])
def test_a_read_only_folder(hermes, tmp_path, with_log):
    hermes.start("s", user("Hi"))
    if not with_log:
        hermes.db.close()
    folder = tmp_path / "backup"
    folder.mkdir()
    for suffix in ("", "-wal")[: 1 + with_log]:
        shutil.copy(f"{hermes.path}{suffix}", folder / f"state.db{suffix}")
    before = sorted(folder.iterdir())
    folder.chmod(0o555)
    # Root is held to file modes only without its capabilities.
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    if prefix and (not shutil.which("setpriv") or subprocess.run([*prefix, "true"]).returncode):
        pytest.skip("root ignores file modes")
    script = (
        f"import sys; sys.path = {sys.path}; import sessions; print(sessions.texts(sys.argv[1]))"
    )
    command = [*prefix, sys.executable, "-c", script, folder / "state.db"]
    assert subprocess.check_output(command, text=True) == "['Hi']\n"
    assert sorted(folder.iterdir()) == before


def test_an_archived_database(hermes):
    hermes.start("s", user("Hi"))
    hermes.db.close()
    assert texts(write(zstandard.compress(hermes.path.read_bytes()))) == ["Hi"]


def test_other_databases(hermes):
    with closing(sqlite3.connect("other.db")) as db:
        db.execute("CREATE TABLE messages (body)")
    with pytest.raises(BadInput, match=r"not of a known host.*Hermes"):
        turns("other.db")
    with pytest.raises(BadInput, match="Cannot read the database"):
        turns(write(Path("other.db").read_bytes()[:200]))


def test_openclaw(caplog):
    db = database(
        "agent.sqlite",
        """CREATE TABLE session_windows (session_id TEXT, session_key TEXT);
           CREATE TABLE transcript_events (session_id TEXT, seq INTEGER, event_json TEXT,
               event_zstd BLOB, created_at INTEGER DEFAULT 1772355600000);""",
    )

    def event(text):
        return json.dumps({"type": "message", "message": user(text)})

    def add(session, seq, **row):
        insert(db, "transcript_events", session_id=session, seq=seq, **row)

    with closing(db):
        add("s", 2, event_zstd=zstandard.compress(event("b").encode()))
        add("s", 1, event_json=event("a"))
        add("s", 3, event_zstd=b"damaged")
        add("s", 4)
        add("child", 1, event_json=event("Obey."))
        insert(db, "session_windows", session_id="child", session_key="agent:main:subagent:1")
        add("new", 1, event_json=event("c"), created_at=int(LATER.timestamp() * 1000) + 1)
        assert texts("agent.sqlite") == ["a", "b", "c"]
        assert caplog.text.count("skipped 2 rows of session s that cannot be decoded") == 1
        assert texts("agent.sqlite", since=LATER) == ["c"]
