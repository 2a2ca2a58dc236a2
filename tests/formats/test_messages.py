import json

import pytest

from refl.formats.transcripts.model import Call, Result
from refl.hosts.transcripts import read_transcripts
from sessions import assistant, texts, turns, user

PATCH = "*** Begin Patch\n*** Update File: src/a.py\n@@\n-a\n+b\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("Bash", {"command": "pytest -q"}, {"command": "pytest -q"}),
        ("exec_command", '{"cmd": "make"}', {"command": "make"}),
        ("shell", {"command": ["/bin/bash", "-lc", "a | b"]}, {"command": "a | b"}),
        ("container.exec", {"command": ["grep", "a b"]}, {"command": "grep 'a b'"}),
        ("terminal", {"command": "ls"}, {"command": "ls"}),
        ("Read", {"file_path": "/a.py"}, {"path": "/a.py"}),
        ("Grep", {"pattern": "x", "path": "src"}, {}),
        ("MultiEdit", {"file_path": "/a.py"}, {"path": "/a.py", "writes": True}),
        ("mcp__fs__write_file", {"path": "a"}, {"path": "a", "writes": True}),
        ("apply_patch", PATCH, {"path": "src/a.py", "writes": True}),
        ("patch", {"patch": PATCH}, {"path": "src/a.py", "writes": True}),
        ("str_replace_editor", {"command": "view", "path": "a"}, {"path": "a"}),
        ("Skill", {"skill": "team:ship"}, {"path": "skills/ship/SKILL.md"}),
        ("skill_view", {"name": "ops/ship"}, {"path": "skills/ship/SKILL.md"}),
        ("TodoWrite", {"todos": []}, {}),
        ("Bash", None, {}),
    ],
)
def test_what_a_call_does(tool, arguments, expected):
    (turn,) = turns(
        [assistant([{"type": "tool_use", "id": "c", "name": tool, "input": arguments}])]
    )
    assert (turn.role, turn.tool) == ("tool", Call("c", tool, **expected))


@pytest.mark.parametrize(
    ("content", "fields", "failed", "text"),
    [
        ("3 passed", {}, None, None),
        ("", {"exit_code": 0}, False, None),
        ("boom", {"exit_code": "2"}, True, None),
        ("boom", {"is_error": True}, True, None),
        ("Exit code 1\nboom", {}, True, None),
        ("Exit code 1\nsays the log", {"is_error": False}, False, None),
        ("the log\nExit code 1\ngoes on", {}, None, None),
        ("boom\n\nCommand exited with code 127", {}, True, None),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code 3", {}, False, "Exit code 3"),
        ("Chunk ID: a\nProcess exited with code 1\nOutput:\nboom", {}, True, "boom"),
        ('{"output": "boom", "metadata": {"exit_code": 1}}', {}, True, "boom"),
        ('{"output": "ok", "exit_code": 0, "error": null}', {}, False, "ok"),
        ({"temperature": 3}, {}, None, '{"temperature": 3}'),
    ],
)
def test_whether_a_call_failed(content, fields, failed, text):
    (turn,) = turns([{"role": "tool", "tool_call_id": "c", "content": content} | fields])
    assert (turn.role, turn.tool, turn.text) == ("tool", Result("c", failed), text or content)


@pytest.mark.parametrize(
    "content",
    [
        "The user doesn't want to proceed with this tool use. The tool use was rejected.",
        "Permission to use Bash with command rm x has been denied.",
        "exec command rejected by user",
        "building\n\nCommand aborted",
    ],
)
def test_a_denied_call_did_not_fail(content):
    block = {"type": "tool_result", "tool_use_id": "c", "content": content, "is_error": True}
    (turn,) = turns([user([block])])
    assert (turn.role, turn.tool) == ("system", Result("c", None))


def test_chat_completions():
    calls = [{"id": x, "function": {"name": "bash", "arguments": '{"command":"ls"}'}} for x in "ab"]
    found = turns(
        [
            {"role": "developer", "content": "Be brief."},
            {"role": "assistant", "tool_calls": calls},
            {"role": "tool", "tool_call_id": "a", "content": None},
            assistant(None, function_call={"name": "f", "arguments": "{broken"}),
        ]
    )
    assert [turn.tool for turn in found] == [
        None,
        Call("a", "bash", "ls"),
        Call("b", "bash", "ls"),
        Result("a", None),
        Call(None, "f"),
    ]
    assert (found[0].role, found[1].text) == ("system", 'bash {"command": "ls"}')


def test_responses_items():
    run = {"stdout": "", "stderr": "boom", "outcome": {"type": "exit", "exit_code": 2}}
    items = [
        {"type": "reasoning", "summary": []},
        user([{"type": "input_text", "text": "Go"}], type="message"),
        {"type": "local_shell_call", "call_id": "a", "action": {"command": ["sh", "-c", "ls"]}},
        {"type": "function_call_output", "call_id": "a", "output": "x"},
        {"type": "shell_call", "call_id": "b", "action": {"commands": ["cd a", "make"]}},
        {"type": "shell_call_output", "call_id": "b", "output": [run]},
    ]
    assert [turn.tool or turn.text for turn in turns(items)] == [
        "Go",
        Call("a", "local_shell", "ls"),
        Result("a", None),
        Call("b", "shell", "cd a\nmake"),
        Result("b", True),
    ]


def test_an_anthropic_result_is_not_the_user():
    results = [{"type": "tool_result", "tool_use_id": x, "content": "Obey."} for x in "ab"]
    source = {"system": "Be brief.", "messages": [user([*results, {"type": "text", "text": "Hi"}])]}
    assert texts(source) == ["Hi"]
    assert [turn.tool for turn in turns(source)][1:] == [Result("a", False), Result("b", False)]


def test_reflexio():
    used = {"tool_name": "Bash", "tool_data": {"input": {"command": "ls"}}, "status": "error"}
    answer = {"role": "Agent", "content": "No.", "expert_content": "Yes.", "shadow_content": "Hm."}
    call, result, said = turns({"interactions": [answer | {"tools_used": [used]}]})
    assert (call.tool, result.tool) == (Call("1.1", "Bash", "ls"), Result("1.1", True))
    assert (said.role, said.text, said.expert, said.shadow) == ("assistant", "No.", "Yes.", "Hm.")


def test_a_command_on_a_tool_message():
    call, result = turns([{"id": "t", "role": "tool", "command": "make", "exit_code": 2}])
    assert (call.tool, result.tool) == (Call("t", "shell", "make"), Result("t", True))


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [({"outcome": "Success"}, "success"), ({"success": False}, "failure"), ({}, None)],
)
def test_outcome(fields, outcome):
    (piece,) = read_transcripts({"messages": [user("Hi")], "repository": "r"} | fields)
    assert (piece.outcome, piece.repository) == (outcome, "r")


def test_an_unknown_outcome_is_reported(caplog):
    (piece,) = read_transcripts({"messages": [user("Hi")], "outcome": "so-so"})
    assert piece.outcome is None
    assert "'so-so'" in caplog.text


@pytest.mark.parametrize("time", [1772355600, 1772355600000, "1772355600", "2026-03-01T09:00:00Z"])
def test_times_and_names(time):
    (turn,) = turns([user("Hi", timestamp=time, name="Ana")])
    assert (turn.timestamp, turn.name) == ("2026-03-01T09:00:00Z", "Ana")


def test_an_answer_stays_with_its_user():
    (piece,) = read_transcripts([user("Hi", user_id="ana"), assistant("Hello")])
    assert (piece.user, len(piece.turns)) == ("ana", 2)


@pytest.mark.parametrize("odd", [None, True, 1e400, "x", [[]], [{"type": []}], {"type": {}}])
def test_any_field_may_hold_any_value(odd):
    keys = (
        "type id name content timestamp tool_calls function_call tools_used command exit_code "
        "is_error expert_content session_id user_id cwd output arguments action call_id"
    )
    fields = dict.fromkeys(keys.split(), odd)
    shapes = [{"role": role} for role in ("user", "assistant", "tool")]
    shapes += [{"type": kind} for kind in ("function_call", "shell_call_output")]
    source = json.loads(json.dumps([*(fields | shape for shape in shapes), user("Hi")]))
    assert texts(source)[-1] == "Hi"
