import asyncio
import subprocess
import sys
from pathlib import Path

import pytest
from anthropic.lib.tools import BetaAbstractMemoryTool, ToolError

from refl import Store
from refl.adapters.anthropic import AsyncMemoryTool, MemoryTool
from support import GITHUB_TOKEN, texts


@pytest.fixture
def tool(store):
    backend = MemoryTool(store)
    assert isinstance(backend, BetaAbstractMemoryTool) and backend.to_dict()["name"] == "memory"
    return lambda command, **fields: backend.call({"command": command} | fields)


def test_the_memory_tools_writes_wait_for_approval(store, tool):
    path = "/memories/tools.txt"
    tool("create", path=path, file_text="Use npm.\n")
    tool("str_replace", path=path, old_str="npm", new_str="pnpm")
    told = tool("insert", path=path, insert_line=1, insert_text="Lint first.\n")
    (change,) = store.pending()
    assert change.id in told and "tools" not in tool("view", path="/memories")
    with pytest.raises(ToolError, match="waits for review"):
        tool("view", path=path)
    store.approve(change.id)
    assert tool("view", path=path, view_range=[2, -1]).endswith(":\n     2\tLint first.")
    assert texts(store.recall("pnpm")) == ["Use pnpm.\nLint first."]
    tool("rename", old_path=path, new_path="/memories/a/b.md")
    assert path in tool("view", path="/memories")
    store.approve_each(None)
    tool("delete", path="/memories/a")
    assert "pnpm" in tool("view", path="/memories/a/b.md")
    store.approve_each(None)
    assert not store.recall("pnpm") and store.verify().ok


@pytest.mark.parametrize("path", ["/memories/../refl.yaml", "/etc/x", "/memories2/x", "/memories"])
def test_the_memory_tool_stays_in_its_folder(store, tool, path):
    for command in ("create", "delete"):
        with pytest.raises(ToolError):
            tool(command, path=path, file_text="x")
    assert not store.pending()


def test_the_async_tool_keeps_users_apart(store, tool):
    create = {"command": "create", "path": "/memories/me.md", "file_text": f"Key {GITHUB_TOKEN}"}
    asyncio.run(AsyncMemoryTool(store, "ana").call(create))
    (change,) = store.approve_each(None).approved
    assert change.paths == ["memories/users/ana/me.md"] and GITHUB_TOKEN not in change.text
    assert "me.md" not in tool("view", path="/memories")


def test_the_session_with_the_real_runner(store):
    import agents
    from openai.types.responses import ResponseOutputMessage, ResponseOutputText

    from refl.adapters.openai_agents import Session

    class Scripted(agents.Model):
        async def get_response(self, system_instructions, input, *args, **options):
            text = ResponseOutputText(type="output_text", text=f"Saw {len(input)}", annotations=[])
            fields = {"id": "m", "type": "message", "role": "assistant", "status": "completed"}
            output = [ResponseOutputMessage(content=[text], **fields)]
            return agents.ModelResponse(output, agents.Usage(), None)

        def stream_response(self, *args, **options):
            raise NotImplementedError

    async def run(text):
        session, config = Session(store, "s1", "ana"), agents.RunConfig(tracing_disabled=True)
        agent = agents.Agent(name="a", model=Scripted())
        return (
            await agents.Runner.run(agent, text, session=session, run_config=config)
        ).final_output

    async def job():
        assert await run(f"My token is {GITHUB_TOKEN}") == "Saw 1"
        assert await run("No, we use pnpm, not npm.") == "Saw 3"
        session = Session(store, "s1", "ana")
        assert isinstance(session, agents.Session) and not store.pending()
        assert GITHUB_TOKEN not in str(await session.get_items())
        assert texts((await session.learn()).staged) == ["We use pnpm, not npm."]
        assert store.status().tiers["episodic"].count == 4
        assert await session.get_items(1) == [await session.pop_item()]
        assert await Session(store, "s2").pop_item() is None and await session.get_items(0) == []
        await session.clear_session()
        assert await session.get_items() == []

    asyncio.run(job())
    assert store.recall("pnpm", user="ana", episodes=True)[0].session == "s1"


def test_the_example_loop(tmp_path):
    command = [sys.executable, Path(__file__).parents[2] / "examples/agent_loop.py", "mine"]
    run = lambda text: subprocess.check_output(command, input=text, text=True)  # noqa: E731
    assert "Staged" in run("We always deploy to us-west-2.\n")
    Store.open("mine").approve_each(None)
    assert "us-west-2" in run("Where do we deploy?\n")
