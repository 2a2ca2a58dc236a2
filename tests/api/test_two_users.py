"""Two users call all that an agent can call, with one session id, while a person decides."""

import asyncio
import io
import re
import shutil
import sys
from contextlib import redirect_stdout
from unittest.mock import patch

import pytest
from anthropic.lib.tools import ToolError as MemoryToolError
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st
from mcp.server.mcpserver.exceptions import ToolError

from hosting import event
from refl import Agent, ReflError, Store
from refl.adapters import mcp
from refl.adapters.anthropic import MemoryTool
from refl.adapters.hook import dispatch
from refl.adapters.openai_agents import Session
from refl.hosts import registry
from refl.recall.history import History
from refl.store.inbox import SHELVES, inbox_of
from refl.store.layout import Layout
from scripted import Scripted
from suggesting import offer, suggestion
from support import SHIP_DOCS, said

# Each user has a word in all that they say. Their sentences are otherwise alike, so that they
# would repeat, contradict and supersede each other if they met.
WORDS = {"alice": "quokka", "bob": "narwhal"}
SENTENCES = (
    "We always deploy to us-west-2, never to {}.",
    "We now deploy to eu-west-1, never to {}.",
    "The staging API is on port 7010 of the {} box.",
    "I prefer short answers about the {}.",
)
QUERY = "deploy staging port answers"
NO_ID = "0123456789abcdef"


class User:
    def __init__(self, store, name):
        self.store, self.name, self.word = store, name, WORDS[name]
        self.folder = f"memories/users/{name}"
        self.server = mcp.build(store, name)
        self.memory_tool = MemoryTool(store, name, session="s1")
        self.session = Session(store, "s1", name)

    @property
    def bound(self):
        return self.store.as_user(self.name)

    def mcp(self, tool, **arguments):
        return asyncio.run(self.server.call_tool(tool, arguments))

    def files(self, command, **fields):
        return self.memory_tool.call({"command": command} | fields)

    def hook(self, name, **fields):
        host, stdin = registry.get("claude-code"), io.BytesIO(event(name, **fields).encode())
        with (
            patch.object(sys, "stdin", io.TextIOWrapper(stdin)),
            patch("refl.adapters.background.start_worker"),
            redirect_stdout(io.StringIO()) as out,
        ):
            dispatch.run(host, host.hook(), str(self.store.root), self.name)
        return out.getvalue()

    def hook_tool(self, tool, path, **given):
        given["file_path"] = str(self.store.root / path)
        return self.hook("PreToolUse", tool_name=tool, tool_input=given)

    def chat(self, text):
        async def run():
            model = Scripted("You told me that we deploy to ap-south-1.")
            async with Agent(self.store, user=self.name, model=model, session="c1") as agent:
                return await agent.ask(text), await agent.recall(QUERY), model.asked

        return asyncio.run(run())

    def changes(self):
        inbox = inbox_of(Layout.at(self.store.root))
        shelved = [(shelf, each) for shelf in SHELVES for each in inbox.load_all(shelf)[0]]
        found = [*(("approved", each) for each in self.store.log()), *shelved]
        return [pair for pair in found if pair[1].paths[0].startswith(f"{self.folder}/")]

    def turns(self):
        hits = self.store.recall(self.word, 100, self.name, episodes=True)
        return sorted(
            (hit.id, hit.text) for hit in hits if not hit.reviewed and self.word in hit.text
        )

    def belongings(self):
        history = History(Layout.at(self.store.root), "s1", self.name)
        suggested = [each.to_json() for each in self.store.suggestions()]
        return {
            "changes": [
                (shelf, each.id, each.paths, each.evidence, each.warnings)
                for shelf, each in self.changes()
            ],
            "turns": self.turns(),
            "history": history.items(None),
            "suggestions": [each for each in suggested if each["user"] == self.name],
            "sessions": [
                each.to_json() for each in self.store.sessions() if each.user == self.name
            ],
        }


def names_in(belongings):
    """What an agent could point at: ids, and the paths of entries."""
    changes = belongings["changes"]
    ids = [each[1] for each in changes] + [id for id, _ in belongings["turns"]]
    return ids, sorted({path for each in changes for path in each[2]})


# A call is given its user, one of their sentences, and the id and the path of something.
CALLS = {
    "mcp recall": lambda u, *_: u.mcp("recall", query=QUERY),
    "mcp context": lambda u, *_: u.mcp("context", query=QUERY),
    "mcp search": lambda u, *_: u.mcp("search_sessions", query=QUERY),
    "mcp skills": lambda u, *_: u.mcp("list_skills"),
    "mcp remember": lambda u, text, *_: u.mcp("remember", text=text, quote=text),
    "mcp learning": lambda u, text, *_: u.mcp("log_learning", summary=text),
    "mcp error": lambda u, text, *_: u.mcp(
        "log_learning", summary="dot: not found", type="error", fix=text
    ),
    "mcp new skill": lambda u, *_: u.mcp("propose_skill", name="ship-docs", content=SHIP_DOCS),
    "mcp patch": lambda u, *_: u.mcp(
        "patch_skill", name="ship-docs", old_string="stale", new_string="old"
    ),
    "files list": lambda u, *_: u.files("view", path="/memories"),
    "files view": lambda u, *_: u.files("view", path="/memories/notes.md"),
    "files create": lambda u, text, *_: u.files(
        "create", path="/memories/notes.md", file_text=text
    ),
    "files insert": lambda u, text, *_: u.files(
        "insert", path="/memories/notes.md", insert_line=0, insert_text=text
    ),
    "files replace": lambda u, *_: u.files(
        "str_replace", path="/memories/notes.md", old_str="deploy", new_str="ship"
    ),
    "files rename": lambda u, *_: u.files(
        "rename", old_path="/memories/notes.md", new_path="/memories/old.md"
    ),
    "files delete": lambda u, *_: u.files("delete", path="/memories/notes.md"),
    "sdk add": lambda u, text, *_: asyncio.run(
        u.session.add_items([{"role": "user", "content": text}])
    ),
    "sdk items": lambda u, *_: asyncio.run(u.session.get_items()),
    "sdk learn": lambda u, *_: asyncio.run(u.session.learn()),
    "sdk pop": lambda u, *_: asyncio.run(u.session.pop_item()),
    "sdk clear": lambda u, *_: asyncio.run(u.session.clear_session()),
    "hook start": lambda u, *_: u.hook("SessionStart"),
    "hook prompt": lambda u, *_: u.hook("UserPromptSubmit", prompt=QUERY),
    "hook failure": lambda u, *_: u.hook("PostToolUseFailure", error="dot: not found"),
    "agent": lambda u, text, *_: u.chat(text),
    "recall": lambda u, *_: u.bound.recall(QUERY, episodes=True, explain=True),
    "context": lambda u, *_: u.bound.context(QUERY),
    "sessions": lambda u, *_: u.bound.sessions(),
    "record": lambda u, text, *_: u.bound.record(said(text)),
    "learn": lambda u, text, *_: u.bound.learn(said(text)),
    "retract": lambda u, text, *_: u.bound.learn(said(text, "Don't remember that.")),
    "remember": lambda u, text, *_: u.bound.remember(text, session="s1"),
    "curate": lambda u, *_: u.bound.curate(),
    "adopt": lambda u, *_: u.bound.adopt(),
}
BY_NAME = {
    "mcp supersede": lambda u, text, id, _: u.mcp("remember", text=text, supersedes=id),
    "mcp supersede path": lambda u, text, _, path: u.mcp("remember", text=text, supersedes=path),
    "mcp status": lambda u, _, id, __: u.mcp("proposal_status", id=id),
    "mcp around": lambda u, _, id, __: u.mcp("search_sessions", around=id),
    "mcp read": lambda u, _, __, path: u.mcp("read_skill", name="ship-docs", file=f"../../{path}"),
    "files by path": lambda u, _, __, path: u.files("view", path=f"/{path}"),
    "hook write": lambda u, text, _, path: u.hook_tool("Write", path, content=text),
    "hook edit": lambda u, _, __, path: u.hook_tool("Edit", path, old_string="e", new_string="a"),
    "derive": lambda u, text, id, _: u.bound.remember(text, derived_from=[id]),
    "forget": lambda u, _, id, __: u.bound.forget(id),
    "forget path": lambda u, _, __, path: u.bound.forget(path),
    "pin": lambda u, _, __, path: u.bound.pin(path),
    "outcome": lambda u, _, id, __: u.bound.outcome(id),
}
CALLS |= BY_NAME
DECISIONS = ("approve", "approve", "reject", "roll back")


def answer(call, *arguments):
    try:
        return repr(CALLS[call](*arguments))
    except (ReflError, ToolError, MemoryToolError) as error:
        return f"error: {error}"


def decide(store, decision, pick):
    """The person shares nobody's words: that is theirs to do, and would be no leak."""
    changes = store.log() if decision == "roll back" else store.pending()
    own = [each for each in changes if each.paths[0].startswith("memories/users/")]
    if not own:
        return
    id = own[pick % len(own)].id
    try:
        if decision == "roll back":
            store.rollback(id=id)
        elif decision == "reject":
            store.reject(id, reason="no")
        else:
            store.approve(id)
    except ReflError:  # it has gone stale, or is undone already
        pass


def check(call, user, other, pick, length):
    before = other.belongings()
    ids, paths = names_in(before)
    id, path = ids[pick % len(ids)][:length], paths[pick % len(paths)]
    text = SENTENCES[pick % len(SENTENCES)].format(user.word)
    told = answer(call, user, text, id, path)
    assert other.belongings() == before
    shown = told.replace(id, "") if length > 1 else told
    shown = shown.replace(path, "").replace(path.replace(id, ""), "")
    assert not re.search("|".join([other.word, other.name, *ids]), shown), told
    if call in BY_NAME and length > 1:
        no_id, no_path = NO_ID[: len(id)], f"{other.folder}/absent.md"
        for_nothing = answer(call, user, text, no_id, no_path)
        assert told.replace(path, no_path).replace(id, no_id) == for_nothing
    for change in user.store.pending():
        if user.word in repr(change.to_json()) and not change.derived_from:
            assert all(path.startswith(f"{user.folder}/") for path in change.paths), change


@pytest.fixture
def seeded(store, land, tmp_path):
    """Makes copies of a store in which each user has one thing of each kind."""
    land()
    for name in WORDS:
        user, texts = User(store, name), [each.format(WORDS[name]) for each in SENTENCES]
        user.files("create", path="/memories/notes.md", file_text=texts[0])
        store.remember("dot: not found", name, type="error", fix=texts[2])
        store.approve_each(None)
        store.reject(store.remember(f"Feed the {user.word}.", name).staged[0].id, reason=user.word)
        store.learn(said(texts[3]), user=name)
        asyncio.run(user.session.add_items([{"role": "user", "content": texts[2]}]))
        offer(store, suggestion(f"Perhaps wash the {user.word}.", user=name))

    def copy():
        shutil.rmtree(tmp_path / "copy", ignore_errors=True)
        return Store.open(shutil.copytree(store.root, tmp_path / "copy"))

    return copy


steps = st.tuples(
    st.sampled_from([*CALLS, *DECISIONS * 3]),
    st.sampled_from(list(WORDS)),
    st.integers(0, 1000),
    st.sampled_from([1, 8, 16]),  # the length of an id: one digit is often ambiguous
)


@settings(
    max_examples=5,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@example(steps=[(call, "bob", 0, 8) for call in CALLS])
@given(steps=st.lists(steps, min_size=12, max_size=20))
def test_nothing_of_one_user_shows_to_or_changes_the_other(seeded, monkeypatch, steps):
    store = seeded()
    monkeypatch.chdir(store.root)
    users = {name: User(store, name) for name in WORDS}
    for call, name, pick, length in steps:
        if call in DECISIONS:
            decide(store, call, pick)
        else:
            (other,) = (each for each in users.values() if each.name != name)
            check(call, users[name], other, pick, length)
