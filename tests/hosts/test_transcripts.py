import json

import pytest

from refl import BadInput
from refl.hosts.transcripts import read_transcripts
from support import said

RULE, DECOY = "Never deploy from the café.", "Always run the decoy script."
MESSAGES = [{"role": "user", "content": RULE}, {"role": "assistant", "content": DECOY}]


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def claude(uuid, content, type="user", **flags):
    message = {"role": type, "content": content}
    return {"type": type, "uuid": uuid, "sessionId": "cc", "message": message} | flags


def learned(store, tmp_path, data):
    file = tmp_path / "my séance.log"
    file.write_bytes(data.encode() if isinstance(data, str) else data)
    return store.learn(file).staged


def test_claude_code(store, tmp_path):
    records = [
        {"type": "summary", "summary": DECOY, "leafUuid": "x"},
        {"type": "file-history-snapshot"},
        claude("u1", DECOY, isMeta=True),
        claude("u2", DECOY, isSidechain=True),
        claude("u3", DECOY, isCompactSummary=True),
        claude("u4", [{"type": "tool_result", "content": [{"type": "text", "text": DECOY}]}]),
        claude("u5", f"<local-command-stdout>{DECOY}</local-command-stdout>"),
        claude("a1", [{"type": "text", "text": DECOY}], "assistant"),
        claude("u6", [{"type": "image"}, {"type": "text", "text": RULE}]),
    ]
    (change,) = learned(store, tmp_path, jsonl(records))
    assert vars(change.evidence[0]) == {"session": "cc", "turn": "u6", "quote": RULE}
    assert (change.author, change.evaluator.kind) == ("learn:claude-code", "rules")


@pytest.mark.parametrize(("fields", "turn"), [({"id": "e2"}, "e2"), ({}, "L3")])
def test_openclaw(store, tmp_path, fields, turn):
    metadata = f'Conversation info (untrusted metadata):\n```json\n{{"a": "{DECOY}"}}\n```\n\n'
    records = [
        {"type": "session", "id": "oc"},
        {"type": "message", "message": {"role": "toolResult", "content": DECOY}},
        {"type": "message", "message": {"role": "user", "content": metadata + RULE}} | fields,
        {"type": "custom_message", "content": DECOY},
    ]
    (change,) = learned(store, tmp_path, jsonl(records))
    assert vars(change.evidence[0]) == {"session": "oc", "turn": turn, "quote": RULE}


FORMS = {
    "object": json.dumps({"messages": MESSAGES}),
    "indented": "\n" + json.dumps({"messages": MESSAGES}, indent=2),
    "list": json.dumps(MESSAGES),
    "lines": jsonl(MESSAGES),
    "interactions": json.dumps({"interactions": [{"role": "User", "content": RULE}]}),
    "windows": b"\xef\xbb\xbf" + jsonl(MESSAGES).replace("\n", "\r\n\r\n").encode(),
    "utf-16": jsonl(MESSAGES).encode("utf-16"),
    "odd values": jsonl([None, 3, {"role": "user", "content": None}, *MESSAGES]),
    "lone surrogate": json.dumps([{"role": "user", "content": "\ud83d"}, *MESSAGES]),
}


@pytest.mark.parametrize("form", FORMS)
def test_refls_own_format(store, tmp_path, form):
    (change,) = learned(store, tmp_path, FORMS[form])
    assert change.text == RULE


@pytest.mark.parametrize(
    "data",
    [jsonl(MESSAGES).encode() + '{"content": "é'.encode()[:-1], 'tent": 1}\n' + jsonl(MESSAGES)],
    ids=["last", "first"],
)
def test_a_broken_line_is_reported_and_the_rest_is_read(store, tmp_path, caplog, data):
    assert len(learned(store, tmp_path, data)) == 1
    assert "skipped 1 line" in caplog.text


@pytest.mark.parametrize(
    "data",
    ["", "# Notes\nhello\n", '{"name": "pkg"}', "[1, 2]", b"\x89PNG\xff\xfe", "[" * 100_000],
    ids=range(6),
)
def test_other_files_are_no_transcripts(store, tmp_path, data):
    with pytest.raises(BadInput, match="my séance"):
        learned(store, tmp_path, data)


def test_one_bad_file_stages_nothing(store):
    with pytest.raises(BadInput, match=r"missing\.json"):
        store.learn(said(RULE), "missing.json")
    assert store.pending() == []


def test_an_unnamed_session_keeps_its_id_as_it_grows():
    assert next(read_transcripts(MESSAGES[:1])).session == next(read_transcripts(MESSAGES)).session


def test_an_unknown_role_is_reported(store, caplog):
    assert store.learn([{"role": "customer", "content": RULE}]).staged == []
    assert "'customer'" in caplog.text
