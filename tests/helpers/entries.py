"""Approved entries with any frontmatter, and recorded turns, for the tests of recall."""

import os
import time
from dataclasses import replace

from refl.propose.memories import draft_memory
from refl.propose.origin import Origin
from refl.store import receipts
from refl.store.change import Approval, now
from refl.store.entry import Entry
from support import git


def put(store, text, approved_at=None, **fields):
    """An entry and its receipt, written as a pull would leave them. Returns the change."""
    change = draft_memory(Entry(text, **fields), Origin("test"))
    change = change.sealed()
    approval = Approval("test", "python", approved_at or now(), {change.paths[0]: []})
    contents = receipts.render(replace(change, approval=approval))
    contents[change.paths[0]] = next(iter(change.blobs.values()))
    for path, data in contents.items():
        (store.root / path).parent.mkdir(parents=True, exist_ok=True)
        (store.root / path).write_bytes(data)
    return change


def commit(store):
    git(store.root, "add", ".")
    git(store.root, "commit", "-m", "Add entries")


def leave_unused(store, path, days):
    then = time.time() - days * 86_400
    os.utime(store.root / path, (then, then))


def repository(folder, address):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "remote", "add", "origin", address)
    return folder


def chat(*lines, session="s1", timestamp=None, **fields):
    """Each line is `Name: text`. Ana is the user, `tool` a tool, anyone else the assistant."""
    messages = []
    for number, line in enumerate(lines, 1):
        name, _, text = line.partition(": ")
        role = {"Ana": "user", "tool": "tool"}.get(name, "assistant")
        messages.append(
            {"id": f"t{number}", "role": role, "name": name, "content": text}
            | ({"timestamp": timestamp} if timestamp else {})
        )
    return {"session_id": session, "messages": messages} | fields
