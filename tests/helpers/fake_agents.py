"""Stand-ins for `claude` and `codex` that find no lesson, and note each call."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

_CODEX_LISTS = {
    "features": "hooks  stable  true\nshell_tool  stable  true\nfast_mode  stable  true",
    "mcp": json.dumps([{"name": "my.notes"}]),
    "debug": json.dumps({"models": [{"slug": "large", "tool_mode": "code_mode_only"}]}),
}


def install(folder, name, monkeypatch, before="pass"):
    """`before` is code that runs ahead of each answer. Returns a function that lists the calls."""
    folder.mkdir(exist_ok=True)
    program, log = folder / name, folder / f"{name}.log"
    program.write_text(
        f"#!{sys.executable}\nimport os, sys, time\n"
        f"sys.path.append({str(Path(__file__).parent)!r})\nimport fake_agents\n"
        f"call = fake_agents.note({str(log)!r})\n{before}\nfake_agents.answer(call)\n"
    )
    program.chmod(0o755)
    log.touch()
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


def note(log):
    arguments = sys.argv[1:]
    if arguments[0] in _CODEX_LISTS:
        print(_CODEX_LISTS[arguments[0]])
        sys.exit()
    files = {file.name: file.read_text() for file in Path().iterdir()}
    variables = {k: v for k, v in os.environ.items() if k.startswith(("REFL", "CLAUDE", "CODEX"))}
    call = {"arguments": arguments, "input": sys.stdin.read(), "files": files} | variables
    with open(log, "a") as out:
        out.write(json.dumps(call | {"pid": os.getpid()}) + "\n")
    return call


def answer(call):
    schema, _ = json.JSONDecoder().raw_decode(call["input"].partition("and nothing else: ")[2])
    reply = json.dumps(least(schema))
    print(json.dumps({"type": "result", "result": reply}) if "-p" in call["arguments"] else reply)


def least(schema):
    """The emptiest value that fits."""
    if "enum" in schema:
        return schema["enum"][-1]
    if schema["type"] == "object":
        return {key: least(each) for key, each in schema["properties"].items()}
    return {"array": [], "string": "Paris", "integer": 0, "boolean": False}[schema["type"]]


def claude_session(home, name, *turns):
    file = home / f".claude/projects/app/{name}.jsonl"
    records = (
        {"type": "user", "sessionId": name, "message": {"role": "user", "content": turn}}
        for turn in turns
    )
    return _write(file, records)


def codex_session(home, name, *turns):
    said = (
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": turn}]}
        for turn in turns
    )
    records = [{"type": "session_meta", "payload": {"id": name, "source": "cli"}}]
    records += ({"type": "response_item", "payload": each} for each in said)
    return _write(home / f".codex/sessions/2026/12/01/rollout-{name}.jsonl", records)


def work_on(store, *files):
    """Run the hooks' worker to its end, with these newly queued. Returns the jobs that are left."""
    from refl.adapters import background
    from refl.store.layout import Layout

    layout = Layout.at(store.root)
    for file in files:
        background.queue(layout, file, None)
    subprocess.run([sys.executable, "-m", "refl.adapters.worker", store.root], check=True)
    return background.jobs(layout)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def _write(file, records):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(each) + "\n" for each in records))
    return file
