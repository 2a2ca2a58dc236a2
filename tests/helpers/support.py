import shutil
import subprocess

import pytest

SHIP_DOCS = """\
---
name: ship-docs
description: Build and publish the documentation.
---
# Ship docs

## Steps
1. Run `make docs`.

## Pitfalls
- The cache can be stale.
"""
# Assembled here so that no scanner takes this file for a leak.
GITHUB_TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
needs_bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="install bubblewrap")


def git(folder, *args):
    done = subprocess.run(["git", *args], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def write_skill(folder, text=SHIP_DOCS, files=None):
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in {"SKILL.md": text, **(files or {})}.items():
        data = content.encode() if isinstance(content, str) else content
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        if data.startswith(b"#!"):
            file.chmod(0o755)
    return folder


def said(*texts, **fields):
    """A transcript in which the user says these things."""
    messages = [{"id": f"t{n}", "role": "user", "content": t} for n, t in enumerate(texts, 1)]
    return {"session_id": "s1", "messages": messages} | fields


def texts(entries):
    return [entry.text for entry in entries]


def snapshot(store):
    """All that an operation which alters nothing must leave as it was."""
    folders = ("skills", "memories", ".refl/receipts", ".refl/local/inbox")
    paths = [path for folder in folders for path in (store.root / folder).rglob("*")]
    files = {path: (path.read_bytes(), path.stat().st_mode) for path in paths if path.is_file()}
    return files, git(store.root, "rev-parse", "HEAD"), git(store.root, "status", "--porcelain")


def changed_lines(diff):
    lines = diff.splitlines()
    return [x for x in lines if x[:1] in ("+", "-") and not x.startswith(("+++ ", "--- "))]


def chat(*messages, session="s1", **fields):
    """A transcript in which the user and the agent take turns. A dict is a message as it is."""
    turns, speaker = [], "user"
    for number, message in enumerate(messages, 1):
        if isinstance(message, str):
            message = {"role": speaker, "content": message}
        turns.append({"id": f"t{number}"} | message)
        speaker = {"user": "assistant", "assistant": "user"}.get(message["role"], "assistant")
    return {"session_id": session, "messages": turns} | fields


def ran(command, output="ok", code=0):
    return {"role": "tool", "command": command, "content": output, "exit_code": code}


def user(content, **fields):
    return {"role": "user", "content": content} | fields
