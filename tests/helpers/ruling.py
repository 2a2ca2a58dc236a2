"""What the tests of rules at the gate share."""

import json
from dataclasses import replace

from refl.store import receipts
from refl.store.change import Approval, Change, now
from refl.store.files import Content
from support import git

PNPM, NPM = "Use pnpm, never npm.", "Use npm, never pnpm."
VAGUE = "Take good care of the cluster."  # its wording gives no rule


def only(staging):
    (change,) = staging.staged
    return change


def rules(change):
    return json.loads(change.entry.enforce or "[]")


def programs(change):
    """Those that its rules stop."""
    return {each.split()[0] for rule in rules(change) for each in rule.get("commands", ())}


def pulled(store, text, header):
    """An approved entry with any frontmatter, as a pull would leave it."""
    data = f"---\n{header}\n---\n{text}\n".encode()
    path = "memories/shared/pulled.md"
    draft = Change(kind="memory", summary=text, author="Bo")
    change = draft.with_edits({path: (None, Content(data))}).sealed()
    approved = replace(change, approval=Approval("Bo", "python", now(), {path: []}))
    for name, content in (receipts.render(approved) | {path: data}).items():
        (store.root / name).parent.mkdir(parents=True, exist_ok=True)
        (store.root / name).write_bytes(content)
    git(store.root, "add", ".")
    git(store.root, "commit", "-m", "Pull")
    return change


def worked(*steps, session="s1", **fields):
    """A session of tool calls. A text is a command, and a pair a file with its new content."""
    messages = []
    for number, step in enumerate(steps):
        if isinstance(step, dict):
            messages.append(step)
            continue
        name, arguments = "Bash", {"command": step}
        if isinstance(step, tuple):
            name, arguments = "Write", {"file_path": str(step[0]), "content": step[1]}
        use = {"type": "tool_use", "id": f"c{number}", "name": name, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": f"c{number}", "content": "npm install"}
        messages += [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    return {"session_id": session, "messages": messages} | fields
