"""Lessons that belong in a skill: a new one from a procedure, or a line in an approved one."""

import re
from dataclasses import replace
from functools import cached_property

from refl.claims.relation import relate, updated
from refl.claims.terms import claim_of
from refl.formats import memory, skill_text
from refl.learn.lesson import by_rules
from refl.learn.signals.procedure import Procedure
from refl.propose.origin import Origin
from refl.propose.workspace import Workspace
from refl.store import playbook
from refl.store.change import Change
from refl.store.files import Content
from refl.store.paths import SKILL_FILE, skill_folder
from refl.text import as_text, one_line, split_frontmatter

_MARKER = re.compile(r"\s*(?:[-*]|\d+\.) +")


class Skills:
    def __init__(self, workspace: Workspace) -> None:
        self._ledger = workspace.ledger

    @cached_property
    def _texts(self) -> dict[str, tuple[str, Content]]:
        """The path and content of each approved SKILL.md, by the skill's name."""
        approved = self._ledger.approved("skills")
        paths = [p for p in approved if p == f"{skill_folder(p, approved)}/{SKILL_FILE}"]
        return {p.split("/")[-2]: (p, c) for p in paths if (c := self._ledger.content(p))}

    def new(self, procedure: Procedure, origin: Origin) -> Change | None:
        """None if an approved skill has that name, or already has those steps."""
        texts = [as_text(content.data) or "" for _, content in self._texts.values()]
        has_the_steps = any(all(each in text for each in procedure.commands) for text in texts)
        if procedure.name in self._texts or has_the_steps:
            return None
        evaluator = by_rules(f"a path that succeeded: {procedure.proof}")
        known_by = procedure.name, "\n".join(procedure.commands)
        return replace(origin, evaluator=evaluator, evidence=procedure.evidence).draft(
            "skill",
            {f"skills/{procedure.name}/{SKILL_FILE}": (None, Content(procedure.text.encode()))},
            f"Add skill {procedure.name}",
            lesson_keys=[memory.lesson_key(each, "skills") for each in known_by],
        )

    def patch(self, draft: Change, loaded: frozenset[str]) -> Change | None:
        """The lesson as an edit of the skill that it is about. It has no files if that says it."""
        entry = draft.entry
        if not entry or not entry.traits.is_for_anyone or entry.expires:
            return None
        about = [name for name in self._texts if self._is_about(name, entry.text, name in loaded)]
        if len(about) != 1:
            return None
        path, before = self._texts[about[0]]
        line = playbook.as_sentence(entry.text)
        text = _with_lesson(before.data.decode(), line)
        patch = replace(draft, kind="skill", summary=f"Update {about[0]}: {one_line(line)}")
        if entry.user:
            warning = "one user said this, and a skill is shared"
            patch = replace(patch, warnings=(warning, *patch.warnings))
        after = Content(text.encode(), before.mode)
        return patch.with_edits({path: (before, after)} if after != before else {})

    def _is_about(self, name: str, lesson: str, was_loaded: bool) -> bool:
        """Being loaded at the time is not enough: the lesson must speak of the skill's matter."""
        text = as_text(self._texts[name][1].data) or ""
        spelled = re.escape(name) + ("" if "-" in name else "`? skill")
        if re.search(rf"(?i)(?<![\w/-]){spelled}(?![\w/-])", lesson):
            return True
        commands = re.findall(r"`(\w[^`\n ]* [^`\n]+)`", text)
        quotes_it = any(re.search(rf"\b{re.escape(each)}\b", lesson) for each in commands)
        topic = claim_of(name).keys & claim_of(lesson).keys
        shared = claim_of(text[:5000]).keys & claim_of(lesson).keys
        if was_loaded:
            return quotes_it or bool(topic) or len(shared) >= 3
        return quotes_it and bool(topic)


def _with_lesson(skill: str, lesson: str) -> str:
    if one_line(lesson) in one_line(skill):
        return skill
    for line in split_frontmatter(skill)[1].splitlines():
        rule = _MARKER.sub("", line, count=1).strip() if _MARKER.match(line) else ""
        if relate(rule, lesson) == "same":
            return skill
        if skill.count(rule) == 1 and (corrected := updated(rule, lesson)):
            return skill.replace(rule, corrected)
    return skill_text.with_pitfall(skill, lesson)
