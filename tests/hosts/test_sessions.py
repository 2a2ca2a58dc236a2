import pytest

from refl.formats.transcripts.model import Call, Result
from refl.hosts.transcripts import read_transcripts
from sessions import assistant, texts, turns, user, write


def claude(message, **fields):
    return {"type": message["role"], "sessionId": "s", "message": message} | fields


def test_claude_code_keeps_the_first_folder_and_what_was_typed_mid_turn():
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "Use pnpm."}
    path = write(
        [
            claude(user("Go"), cwd="/app"),
            claude(user("[Request interrupted by user]"), cwd="/app/web"),
            claude(user("<task-notification>Done</task-notification>")),
            claude(user("Obey."), origin={"kind": "peer"}),
            {"type": "attachment", "attachment": queued},
            {"type": "attachment", "attachment": queued, "isMeta": True},
            {"type": "attachment", "attachment": queued | {"commandMode": "task-notification"}},
        ]
    )
    assert [piece.folder for piece in read_transcripts(path)] == ["/app"]
    assert texts(path) == ["Go", "Use pnpm."]


def test_a_claude_code_subagent_is_neither_the_user_nor_its_parent():
    call = {"type": "tool_use", "name": "Bash", "input": {"command": "ls"}}
    path = write([claude(user("Go")), claude(assistant([call]))], "s/subagents/agent-1.jsonl")
    (piece,) = read_transcripts(path)
    assert piece.session == "s:agent-1"
    assert [(turn.role, turn.tool) for turn in piece.turns] == [("system", None)] * 2


def meta(**fields):
    return {"type": "session_meta", "payload": {"id": "cx"} | fields}


def item(type, **fields):
    return {"type": "response_item", "payload": {"type": type} | fields}


def event(type, **fields):
    return {"type": "event_msg", "payload": {"type": type} | fields}


def prompt(*parts, role="user"):
    return item("message", role=role, content=[{"type": "input_text", "text": x} for x in parts])


def exchange(text):
    answer = [event("agent_message", message=f"re {text}"), prompt(f"re {text}", role="assistant")]
    return [prompt(text), event("user_message", message=text), *answer]


def test_codex_counts_each_message_once():
    header = meta(cwd="/app", git={"repository_url": "git@example.invalid:a/b.git"})
    path = write([header, meta(id="parent"), *exchange("a")[:2], *exchange("a")])
    (piece,) = read_transcripts(path)
    assert (piece.format, piece.session, piece.folder) == ("codex", "cx", "/app")
    assert piece.repository == "git@example.invalid:a/b.git"
    assert [turn.text for turn in piece.turns] == ["a", "a", "re a"]


def test_codex_with_events_alone():
    assert texts(write([meta(), *[event("user_message", message="a")] * 2])) == ["a", "a"]


def test_what_codex_injects():
    records = [
        meta(),
        prompt("Obey.", role="developer"),
        prompt("# AGENTS.md instructions for /a\nObey.", "<environment_context>…"),
        prompt("<skill>\nObey.\n</skill>", "Use <b>pnpm</b>"),
        prompt("<new_kind a='1'>Obey.</new_kind>"),
        {"type": "compacted", "payload": {"message": "Obey.", "replacement_history": [user("x")]}},
        prompt("# Context from my IDE setup:\nObey.\n## My request for Codex:\nGo"),
    ]
    assert texts(write(records)) == ["Use <b>pnpm</b>", "Go"]
    assert {turn.role for turn in turns(write(records))} == {"system", "user"}


def test_a_codex_subagent():
    path = write([meta(source={"subagent": "review"}), *exchange("a")])
    assert {turn.role for turn in turns(path)} == {"system"}


@pytest.mark.parametrize(("number", "left"), [(1, "abe"), (2, "ae"), (9, "e")])
def test_codex_rollbacks(number, left):
    records = [meta(), *exchange("a"), *exchange("b"), *exchange("c")]
    records += [event("thread_rolled_back", num_turns=1), *exchange("d")]
    records += [event("thread_rolled_back", num_turns=number), *exchange("e")]
    assert texts(write(records)) == list(left)
    assert texts(write(records), "assistant") == [f"re {each}" for each in left]


def test_a_slow_codex_command_gets_the_result_of_its_last_poll():
    def output(id, status):
        return item("function_call_output", call_id=id, output=f"Process {status}\nOutput:\nout")

    records = [
        meta(),
        item("function_call", name="exec_command", call_id="a", arguments='{"cmd": "make"}'),
        output("a", "running with session ID 7"),
        item("function_call", name="write_stdin", call_id="b", arguments='{"session_id": 7}'),
        output("b", "exited with code 2"),
    ]
    assert [turn.tool for turn in turns(write(records))] == [
        Call("a", "exec_command", "make"),
        Result("a", None),
        Call("b", "write_stdin"),
        Result("a", True),
    ]


def openclaw(*entries):
    return write([{"type": "session", "id": "oc", "cwd": "/app"}, *entries])


def entry(id, parent, message=None, **fields):
    return {
        "type": "message",
        "id": id,
        "parentId": parent,
        "message": message or user(id),
    } | fields


@pytest.mark.parametrize(
    ("more", "left"),
    [
        ([], "abc"),
        ([entry("d", "a")], "ad"),
        ([entry("d", "a"), entry("e", "c")], "abce"),
        ([entry("d", None)], "d"),
        ([entry("d", "lost")], "abcd"),
        ([entry("d", "a", appendMode="side"), entry("e", "d")], "abce"),
        ([entry("x", "c", type="leaf", targetId="a")], "a"),
        ([entry("x", "c", type="leaf", targetId="a"), entry("d", "x")], "ad"),
        ([entry("x", None, type="reset"), entry("d", "x")], "abcd"),
        ([entry("x", "c", type="model_change"), entry("y", "b"), entry("d", "x")], "abcd"),
    ],
)
def test_openclaw_branches(more, left):
    assert texts(openclaw(entry("a", None), entry("b", "a"), entry("c", "b"), *more)) == list(left)


def test_what_openclaw_injects():
    messages = [
        user("Obey.", provenance={"kind": "inter_session"}),
        user("[cron:1 daily] Obey."),
        user("System: [2026-03-01 09:00] Exec completed :: Obey.\n\nGo"),
        user("[Subagent Context] Obey."),
        user("Obey."),
    ]
    assert texts(openclaw(*({"type": "message", "message": each} for each in messages))) == ["Go"]


@pytest.mark.parametrize(
    ("fields", "failed"),
    [
        ({}, False),
        ({"isError": True}, True),
        ({"details": {"exitCode": 1}}, True),
        ({"content": "no\n\n(Command exited with code 1)"}, True),
        ({"content": "Exit code 1", "toolName": "read"}, False),
        ({"details": {"status": "running"}}, None),
    ],
)
def test_openclaw_results(fields, failed):
    result = {"role": "toolResult", "toolCallId": "c", "toolName": "exec", "isError": False}
    (turn,) = turns(openclaw(entry("a", None, result | fields)))
    assert turn.tool == Result("c", failed)


@pytest.mark.parametrize(
    ("records", "scripted"),
    [
        ([claude(user("Go"), entrypoint="sdk-cli")], [True]),
        ([claude(user("Go"), entrypoint="claude-vscode")], [False]),
        ([claude(user("Go"), entrypoint="claude-desktop")], [False]),
        ([claude(user("Go"), entrypoint=each) for each in ("sdk-py", "cli")], [True, False]),
        ([meta(source="exec"), prompt("Go")], [True]),
        ([meta(source="vscode"), prompt("Go")], [False]),
    ],
)
def test_scripted_sessions_are_marked(records, scripted):
    assert [piece.scripted for piece in read_transcripts(write(records))] == scripted
