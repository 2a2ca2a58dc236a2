import asyncio

from hosting import over_mcp
from refl import Agent
from refl.adapters.anthropic import MemoryTool
from refl.formats.memory import SHARED
from scripted import Scripted
from serving import Session


def served(store):
    return {each.id: each.served for each in store.report().lessons}


def test_each_way_of_serving_counts_one_session(store, keep):
    entry, other = keep("Deploy to us-west-2."), keep("Invoices are in euros.")

    def by_the_hook():
        session = Session()
        for _ in range(2):
            session.prompt("deploy")
            session.send("SessionStart", source="compact")

    async def by_mcp(call, _):
        await call("recall", query="deploy")
        await call("context", query="deploy")

    async def by_an_agent():
        async with Agent(store, model=Scripted("Noted.")) as agent:
            await agent.ask("How do I deploy?")
            await agent.ask("Where do I deploy?")

    over_mcp(by_mcp)
    asyncio.run(by_an_agent())
    tool, path = MemoryTool(store), entry.paths[0].replace(SHARED, "/memories")
    for _ in range(2):
        tool.call({"command": "view", "path": path})
    store.context("invoices")  # by nobody's agent
    assert served(store) == {entry.id: 3, other.id: 0}
    by_the_hook()
    assert served(store) == {entry.id: 4, other.id: 1}
