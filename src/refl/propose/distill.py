"""Turning approved memories into a skill."""

import re
from collections.abc import Sequence
from dataclasses import replace

from refl.errors import BadInput
from refl.formats import skill_text
from refl.propose import places
from refl.propose.origin import Origin
from refl.propose.staging import Staging, stage
from refl.propose.workspace import Workspace
from refl.store import playbook
from refl.store.change import Edits, Evidence
from refl.store.entry import Entry
from refl.store.files import Content
from refl.store.paths import SKILL_FILE

_CHECKS = re.compile(r"(?i)(?:always )?(?:check|verify|confirm|make sure)\b")


def distill(
    workspace: Workspace, ids: Sequence[str], name: str, when: str | None, origin: Origin
) -> Staging:
    """The entries keep their words and their order, and stay in the store."""
    if not re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", name) or len(name) > 64:
        raise BadInput(f"{name!r} cannot name a skill", "Use lower-case words joined by hyphens.")
    if places.find_approved(workspace, name):
        raise BadInput(f"There is a skill called {name}", "Choose another name, or use `propose`.")
    if not ids:
        raise BadInput("No entries were chosen", "Give their ids from `refl recall` or `refl log`.")
    ledger = workspace.ledger
    paths = [places.approved_memory(workspace, id) for id in ids]
    entries = {path: entry for path in paths if (entry := ledger.entry(path))}
    sections: dict[str, list[str]] = {"steps": [], "pitfalls": [], "checks": []}
    for entry in entries.values():
        sections[_section(entry)].append(playbook.as_sentence(entry.text))
    when = when or f"Use when the task is about {name.replace('-', ' ')}."
    text = skill_text.new_skill(name, when, when, **sections)
    sources = tuple(ledger.heads(path)[-1] for path in entries)
    private = any(entry.user for entry in entries.values())
    origin = replace(
        origin,
        derived_from=sources,
        evidence=tuple(Evidence(None, None, entry.text) for entry in entries.values()),
        warnings=("some of this was one user's own, and a skill is shared",) if private else (),
    )
    edits: Edits = {f"skills/{name}/{SKILL_FILE}": (None, Content(text.encode()))}
    return stage(workspace, origin.draft("skill", edits, f"Add skill {name}"))


def _section(entry: Entry) -> str:
    parts = replace(entry, type="playbook").playbook or {}
    if entry.signature or ("avoid" in parts and "do" not in parts):
        return "pitfalls"
    return "checks" if _CHECKS.match(entry.text) else "steps"
