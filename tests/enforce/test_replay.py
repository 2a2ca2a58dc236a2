"""A session's turns as the calls that rules see."""

from dataclasses import replace

import pytest

from refl.enforce.calls import Edit
from refl.enforce.replay import tool_calls
from sessions import turns

PATCH = """*** Begin Patch
*** Update File: src/a.ts
@@
 keep()
-old()
+new()
*** Add File: b.ts
+added()
*** End Patch"""


def session(*calls):
    messages = []
    for number, (name, arguments) in enumerate(calls):
        use = {"type": "tool_use", "id": f"c{number}", "name": name, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": f"c{number}", "content": "ok"}
        messages += [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    return turns({"session_id": "s1", "messages": messages})


@pytest.fixture(params=["as read", "as recorded"])
def calls(request):
    def calls(*given, top="/home/ana/shop"):
        found = session(*given)
        if request.param == "as recorded":  # episodes keep a turn's text alone
            found = [replace(turn, tool=None) for turn in found]
        return list(tool_calls(found, top))

    return calls


def test_a_command_knows_what_ran_since_the_last_edit(calls):
    found = calls(
        ("Bash", {"command": "make lint"}),
        ("Read", {"file_path": "/home/ana/shop/a.py"}),
        ("Bash", {"command": "git push"}),
        ("Write", {"file_path": "/home/ana/shop/a.py", "content": "x = 1"}),
        ("Bash", {"command": "git push"}),
    )
    assert [(each.command, each.ran) for each in found if each.command] == [
        ("make lint", ()),
        ("git push", ("make lint",)),
        ("git push", ()),
    ]


@pytest.mark.parametrize(
    ("tool", "arguments", "edits"),
    [
        ("Write", {"file_path": "/home/ana/shop/a.py", "content": "x"}, [("a.py", "", "x")]),
        (
            "Edit",
            {"file_path": "./b/../a.py", "old_string": "x", "new_string": "y"},
            [("a.py", "x", "y")],
        ),
        (
            "MultiEdit",
            {"file_path": "a.py", "edits": [{"old_string": "x", "new_string": "y"}, {}]},
            [("a.py", "x", "y"), ("a.py", "", "")],
        ),
        ("write_file", {"path": "/home/ana/shop2/a.py"}, [("/home/ana/shop2/a.py", "", "")]),
        (
            "apply_patch",
            PATCH,
            [("src/a.ts", "keep()\nold()\n", "keep()\nnew()\n"), ("b.ts", "", "added()\n")],
        ),
    ],
)
def test_edits_have_their_text_and_a_path_from_the_top(calls, tool, arguments, edits):
    (call,) = calls((tool, arguments))
    assert call.edits == tuple(Edit(*each) for each in edits)


def test_a_path_of_windows_is_placed_too(calls):
    (call,) = calls(("Write", {"file_path": r"C:\shop\src\a.py"}), top=r"C:\shop")
    assert call.edits[0].path == "src/a.py"
