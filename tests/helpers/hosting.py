"""Driving refl as its hosts do: hook events, the MCP client, and Hermes's files."""

import asyncio
import json
import os
import sys
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

from refl.adapters import background
from refl.store import locks
from refl.store.layout import Layout


def event(name, **fields):
    return json.dumps({"hook_event_name": name, "session_id": "s1", "cwd": os.getcwd()} | fields)


def claude_transcript(path, *said, cwd=None, session="s1"):
    path.parent.mkdir(parents=True, exist_ok=True)
    records = [
        {"type": role, "uuid": f"u{n}", "sessionId": session, "cwd": cwd and str(cwd)}
        | {"message": {"role": role, "content": text}}
        for n, text in enumerate(said)
        for role in [("user", "assistant")[n % 2]]
    ]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def wait_for_worker(store):
    layout, deadline = Layout.at(store.root), time.monotonic() + 120
    while (lock := locks.try_lock(background.lock_file(layout))) is None:
        assert time.monotonic() < deadline, "the worker did not end"
        time.sleep(0.05)
    os.close(lock)


def over_mcp(job, *options):
    """Run `job(call, client)` against the real server, through the real client."""

    async def run():
        args = ["-m", "refl", "mcp", *options]
        server = StdioServerParameters(command=sys.executable, args=args, env=dict(os.environ))
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                text = result.content[0].text
                if result.is_error:
                    return f"error: {text}"
                return json.loads(text) if text.startswith("{") else text

            return await job(call, client)

    return asyncio.run(run())


def hermes_entries(name="MEMORY.md"):
    file = Path.home() / ".hermes/memories" / name
    return file.read_text().split("\n§\n") if file.exists() else []


def write_hermes(*entries, name="MEMORY.md"):
    file = Path.home() / ".hermes/memories" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n§\n".join(entries))


def queue_in_hermes(subsystem, **payload):
    folder = Path.home() / ".hermes/pending" / subsystem
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{os.urandom(4).hex()}.json"
    file.write_text(json.dumps({"created_at": time.time(), "payload": payload}))
    return file


def files_with(text, *folders):
    """Outside git's own folder, by name or by content."""
    return [
        path
        for folder in folders
        for path in folder.rglob("*")
        if ".git" not in path.parts
        and (text in path.name or (path.is_file() and text.encode() in path.read_bytes().lower()))
    ]
