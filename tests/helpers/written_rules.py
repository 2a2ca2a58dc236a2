"""Rules as a person writes them."""

import json

from refl.enforce.reading import as_json, rules_of
from refl.store.entry import Entry, entry_bytes


def rule(kind, **fields):
    (read,) = rules_of(json.dumps({"kind": kind} | fields))
    return read


def approved(store, lesson, *rules, folder="memories/shared", name=None):
    """Write a lesson's file by hand, and approve that. Gives the change's id."""
    file = store.root / folder / f"{name or lesson.split()[-1].strip('.')}.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(entry_bytes(Entry(lesson, enforce=as_json(list(rules)))))
    (change,) = store.adopt(file).staged
    return store.approve(change.id)[0].id
