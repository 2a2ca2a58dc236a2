"""The content and path rules, on what is about to be committed."""

import os
from pathlib import Path

from refl.enforce.checked import Finding
from refl.enforce.checking import check_staged, with_paths_as_warnings
from refl.enforce.differences import store_folders
from refl.enforce.in_force import in_force
from refl.githook.early import SKIP_RULES
from refl.store import together
from refl.store.git import Git
from refl.store.layout import MARKER, Layout
from refl.store.snapshot import Tree
from refl.store.verify import Problem
from refl.text import one_line


def broken_rules(git: Git, top: Path, staged: Tree) -> tuple[list[Problem], list[Problem]]:
    """Problems, and notes. The rules are those of the repository's stores, and the person's own."""
    if os.environ.get(SKIP_RULES):
        return [], []
    both = together.around(top)
    views = [both.existing] if both and both.existing else []
    for root in (top / folder for folder in store_folders(staged)):
        if (root / MARKER).is_file() and not (both and both.team and both.team.root == root):
            views.append([Layout.at(root)])
    found = [in_force(layouts, None, top) for layouts in views]
    # A rule that cannot load must not stop every commit.
    notes = [Problem("unloadable-rule", ".", each) for one in found for each in one.problems]
    rules = [each for one in found for each in one.rules if each.rule.kind in ("content", "path")]
    if not rules:
        return [], notes
    result = with_paths_as_warnings(check_staged(rules, [], git))
    notes += [_told(each) for each in result.breaches if each.action == "warn"]
    return list(map(_told, result.blocking)), notes


def _told(found: Finding) -> Problem:
    message = f"{found.place} goes against lesson {found.id}: {one_line(found.lesson, 500)}"
    instead = f" Instead: {one_line(found.instead)}" if found.instead else ""
    return Problem("broken-rule", found.path or ".", message + instead)
