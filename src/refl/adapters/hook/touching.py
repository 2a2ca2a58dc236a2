"""Lessons about the files or the command of a tool call. Most calls touch none, and end early."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from refl.adapters.hook.call import HookCall
from refl.adapters.hook.trigger_table import ANY_PATH, Trigger, looked_up

if TYPE_CHECKING:
    from refl.adapters.hook.serving import Serving
    from refl.recall.context import Block

_MOST_ENTRIES, _BUDGET = 4, 600
_LONGEST_PATH, _LONGEST_NAME = 1024, 255  # bytes
_MORE = "Not shown: {} more. `refl recall` finds them by the name of the file or command.\n"


def for_call(call: HookCall) -> str:
    """Empty if there are none, or the agent has them."""
    event = call.event
    paths = [str(each) for each in (*(each.file for each in call.writes), event.read) if each]
    programs: dict[str, list[str]] = {}  # each with the words that may be its subcommand
    if event.command:
        from refl.adapters.hook.touched import runs_in

        for run in runs_in(event.command):
            programs.setdefault(run.program, [""]).extend(run.words[:3])
            paths += [word for word in run.words if _may_be_a_path(word)]
    paths = list(filter(_can_exist, paths))
    keys = {*programs, *(key for path in paths for key in _keys_of(f"{call.folder}/{path}"))}
    due: dict[Path, list[Trigger]] = {}
    for layout in call.layouts if keys else ():
        found = [t for t in looked_up(layout, keys) if t.detail in programs.get(t.key, [t.detail])]
        if found := _among(call, found, paths):
            from refl.adapters.hook.served import Served

            record = Served(call, layout)
            found = [t for t in found if not record.has(t.id, t.mark)]
            due[layout.root] = [t for t in found if _as_passed(call, t) not in record.passed]
    if not any(due.values()):
        return ""
    from refl.adapters.hook.serving import serve

    return serve(call, lambda serving: _block(call, serving, due))


def _may_be_a_path(word: str) -> bool:
    """`make test` does not touch a folder `test`, unless it is written as one."""
    return ("/" in word or "." in word or not word.islower()) and " " not in word


def _can_exist(path: str) -> bool:
    data = path.encode() if path.isprintable() else b""
    return 0 < len(data) < _LONGEST_PATH and max(map(len, data.split(b"/"))) <= _LONGEST_NAME


def _keys_of(path: str) -> list[str]:
    names = path.replace("\\", "/").split("/")
    return [ANY_PATH, f"/.{names[-1].rpartition('.')[2]}", *(f"/{name}" for name in names)]


def _among(call: HookCall, found: list[Trigger], named: list[str]) -> list[Trigger]:
    """Without those whose glob covers none of the paths."""
    whole = " ".join(f"{call.folder}/{name}" for name in named).replace("\\", "/")
    found = [each for each in found if each.key[0] != "/" or each.landmark in whole]
    if not any(each.key.startswith("/") for each in found):
        return found
    from refl.adapters.hook.tool import paths_of
    from refl.enforce.wildcards import covers

    keys = {each.key for each in found}
    paths = [
        path + ("/" if os.path.isdir(call.folder / name) else "")
        for name in dict.fromkeys(named)
        if not keys.isdisjoint(_keys_of(f"{call.folder}/{name}"))
        for path in paths_of(call, Path(name))
    ]
    return [
        each
        for each in found
        if not each.key.startswith("/") or any(covers((each.detail,), path) for path in paths)
    ]


def _as_passed(call: HookCall, trigger: Trigger) -> str:
    """It may yet come by another of its triggers, or when the agent is in another project."""
    from refl.adapters.hook.served import mark_of

    return mark_of(f"{trigger} {call.folder}")


def _block(call: HookCall, serving: Serving, due: dict[Path, list[Trigger]]) -> Block:
    from refl.recall import context
    from refl.recall.index import ApprovedEntries
    from refl.recall.query import View
    from refl.recall.table import Indexed

    def in_view(entries: ApprovedEntries, view: View) -> list[Indexed]:
        paths = [each.path for each in due.get(view.store_root, ())]
        found = entries.where("path", paths, entries.in_view(view))
        # A known error is for when it happens.
        return [each for each in found if each.section not in (None, "errors")]

    triggers = [each for found in due.values() for each in found]
    triggers.sort(key=lambda each: len(each.detail.strip("*/")))
    narrowness = {each.id: place for place, each in enumerate(triggers)}
    found = list(filter(serving.is_new, serving.joined.find(in_view)))
    found.sort(key=lambda each: (-each.importance, -narrowness[each.id]))
    ending = _MORE.format(len(found) - _MOST_ENTRIES) if found[_MOST_ENTRIES:] else ""
    block = context.for_a_hook(serving.joined, {"touched": found[:_MOST_ENTRIES]}, _BUDGET, ending)
    # The others are passed over, or a program that many lessons name would bring some every time.
    given = {each.id for each in block.included}
    for root, touched in due.items():
        passed = (_as_passed(call, each) for each in touched if each.id not in given)
        serving.records[root].passed.update(passed)
    return block
