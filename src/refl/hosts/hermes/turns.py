"""The rows of Hermes's state.db, as turns."""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import datetime

from refl.formats.transcripts import database
from refl.formats.transcripts.calls import decoded
from refl.formats.transcripts.messages import Header, all_injected, as_system, text_of, turns_of
from refl.formats.transcripts.model import Part, Record, Turn, label, mapping, time_of
from refl.hosts.hermes import harness
from refl.hosts.hermes.copies import Mark, copies

_SESSION = ("id", "source", "user_id", "model_config", "parent_session_id", "cwd", "git_repo_root")
_LIFETIME = ("started_at", "ended_at", "end_reason")
_MESSAGE = ("id", "role", "content", "tool_call_id", "tool_calls", "tool_name", "timestamp")
_FLAGS = ("active", "compacted", "observed")
_STRUCTURED = "\0json:"
# Values of `sessions.source`. The others are chat platforms.
_SUBAGENT = ("subagent", "tool")
_AUTOMATED = ("cron", "webhook", "msgraph_webhook", "homeassistant", "curator", "kanban")
_SCRIPTED = (*_AUTOMATED, "batch")
_LOCAL = ("cli", "tui", "desktop", "local", "acp", "api_server")


def recognises(db: sqlite3.Connection) -> bool:
    messages, sessions = database.columns(db, "messages"), database.columns(db, "sessions")
    return {"id", "session_id", "role", "content"} <= messages and {"id", "source"} <= sessions


def read(db: sqlite3.Connection, since: datetime | None) -> Iterator[Part]:
    ids, recent = database.session_rows(db, "messages", "id", "timestamp", since)
    for name in recent:
        session = _session(db, name)
        parent = _session(db, session.get("parent_session_id"))
        source, subagent = session.get("source"), _is_subagent(session, parent)
        in_chat = not subagent and source not in _LOCAL + _SCRIPTED
        user = label(session.get("user_id")) if in_chat else None
        folder = label(session.get("cwd"), session.get("git_repo_root"))
        inherited = ids.get(parent["id"], ()) if _continues(session, parent) else ()
        for message in _originals(db, ids[name], inherited):
            turns = _turns(message, automated=source in _AUTOMATED)
            turns = as_system(turns) if subagent else turns
            yield Part("hermes", label(name), user, turns, folder, scripted=source in _SCRIPTED)


def _session(db: sqlite3.Connection, id: object) -> Record:
    ids = [row[0] for row in db.execute("SELECT rowid FROM sessions WHERE id = ?", (id,))]
    session = next(database.rows(db, "sessions", _SESSION + _LIFETIME, ids), {})
    return session and session | {"model_config": mapping(decoded(session.get("model_config")))}


def _continues(session: Record, parent: Record) -> bool:
    return bool(parent) and (
        "_branched_from" in session["model_config"]
        or parent.get("end_reason") in ("compression", "branched")
    )


def _is_subagent(session: Record, parent: Record) -> bool:
    config = session.get("model_config", {})
    if session.get("source") in _SUBAGENT or config.get("_delegate_from"):
        return True
    if not parent or _continues(session, parent) or "_reset_from" in config:
        return False
    # Older versions leave no mark. But only a subagent starts while its parent is running.
    started, ended = session.get("started_at"), parent.get("ended_at")
    return not (isinstance(started, float) and isinstance(ended, float) and ended <= started)


def _originals(
    db: sqlite3.Connection, ids: Sequence[int], inherited: Sequence[int]
) -> Iterator[Record]:
    flags = database.rows(db, "messages", ("id", "compacted"), ids)
    repeated = set()
    if inherited or any(row.get("compacted") for row in flags):
        own, parents = (list(map(_mark, _messages(db, each))) for each in (ids, inherited))
        repeated = copies(own, parents)
    for index, message in enumerate(_messages(db, ids)):
        if index not in repeated:
            yield message
        elif message["summary"]:
            yield message | {"content": None, "tool_calls": None}


def _messages(db: sqlite3.Connection, ids: Sequence[int]) -> Iterator[Record]:
    for row in database.rows(db, "messages", _MESSAGE + _FLAGS, ids):
        if row.get("active") == 0 and not row.get("compacted"):
            continue  # undone by the user
        content = row["content"]
        if isinstance(content, bytes):
            content = content.decode(errors="replace")
        if isinstance(content, str) and content.startswith(_STRUCTURED):
            content = decoded(content.removeprefix(_STRUCTURED))
        text = text_of(mapping(content).get("content", content)).strip()
        summary, text = ("", text) if row["role"] == "tool" else harness.split_summary(text)
        yield row | {"content": text, "summary": summary}


def _mark(message: Record) -> Mark:
    # Compaction shortens the arguments and the output in its copies, but keeps the call's id.
    calls = decoded(message.get("tool_calls"))
    call_ids = [mapping(call).get("id") for call in calls] if isinstance(calls, list) else []
    identity = message.get("tool_call_id") or [message["content"], *call_ids]
    if message["summary"] and not message["content"]:
        identity = message["summary"]
    key = hash((message["role"], repr(identity)))
    return Mark(key, bool(message["summary"]), bool(message.get("compacted")))


def _turns(message: Record, automated: bool) -> list[Turn]:
    if message["role"] == "session_meta":
        return []
    id, time = str(message["id"]), message.get("timestamp")
    header = Header(id, None, time_of(time))
    if message["role"] == "tool":
        text, steering = harness.split_steering(message["content"])
        typed = harness.typed_in_result(text, label(message.get("tool_name")))
        result = header.returns(message.get("tool_call_id"), harness.output(text))
        return [result, *header.says("user", typed), *header.says("user", steering)]
    # An observed message is group chatter, from anyone and not addressed to the agent.
    split = all_injected if automated or message.get("observed") else harness.split
    return header.says("system", message["summary"]) + turns_of(id, message, time, split)
