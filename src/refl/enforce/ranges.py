"""Checking a range of commits, which must not be able to weaken the rules that judge it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from refl.enforce.checked import Checked
from refl.enforce.checking import check_trees
from refl.enforce.describing import described
from refl.enforce.in_force import Enforced, InForce
from refl.enforce.reading import rules_of
from refl.enforce.rule import Rule, without_examples
from refl.errors import BadInput, Failed
from refl.formats import memory
from refl.store import chains, project, receipts
from refl.store.entry import read_entry
from refl.store.git import Git
from refl.store.layout import RECEIPTS, Layout
from refl.store.snapshot import Snapshot
from refl.text import one_line


def check_range(
    rules: InForce,
    layouts: Sequence[Layout],
    user: str | None,
    top: Path,
    span: str,
    rules_from: str | None = None,
) -> Checked:
    """`A..B`: what B changed since it left A, by the rules in force and by those that A has."""
    git = Git(top)
    base, dots, tip = span.replace("...", "..").partition("..")
    if not dots or not base:
        raise BadInput(f"{span!r} is not a range", "Write it as A..B, such as origin/main..HEAD.")
    old, new = _tree(git, base), _tree(git, tip or "HEAD")
    commits = git.resolve(base), git.resolve(tip or "HEAD")
    fork = git.merge_base(commits[0], commits[1]) if commits[0] and commits[1] else None
    source, in_force = rules_from or base, rules.rules
    tree, dropped = git.tree(_tree(git, source)), []
    for layout in layouts:
        if layout.root.is_relative_to(top):
            folder = "".join(f"{name}/" for name in layout.root.relative_to(top).parts)
            dropped += _only_in(Snapshot(git, tree, folder), layout, user, top, in_force)
    result = check_trees(in_force + dropped, rules.problems, git, fork or old, new)
    result.notes += [
        f"{source.removesuffix('^{tree}')} has a rule that is changed or missing here, and that "
        f"holds until this is merged. Lesson {id}: {one_line(text, 200)} {described(rule)}"
        for id, text, rule, _ in dropped
    ]
    if all(commits) and not fork and result.breaches:
        result.notes.append(
            f"This clone has no commit that both ends share, so what {base} gained meanwhile "
            "looks undone. Fetch more history, or give the commit that the branch started from."
        )
    return result


def _tree(git: Git, revision: str) -> str:
    if tree := git.resolve(revision, "tree"):
        return tree
    raise Failed(
        f"This clone does not have {revision!r}",
        "Check the name, or run `git fetch --depth=1 origin REF` and give FETCH_HEAD.",
    )


def _only_in(
    base: Snapshot, layout: Layout, user: str | None, top: Path, in_force: list[Enforced]
) -> list[Enforced]:
    """The rules that were approved in the base, and are not in force now."""
    folders = ("memories/shared", *([memory.folder_for(user)] if user else ()))
    contents = base.read(path for path in base.under(*folders) if memory.folder_of(path))
    known = {without_examples(each.rule) for each in in_force}
    projects = project.in_view(layout.root, top) or []
    found = [
        (path, text, rule)
        for path, content in sorted(contents.items())
        if b"enforce" in content.data
        for text, rule in _rules_in(content.data, path, projects)
        if without_examples(rule) not in known
    ]
    newest = _newest_steps(base) if found else {}
    return [
        Enforced(newest[path].id, text, rule, layout)
        for path, text, rule in found
        if path in newest and newest[path].after == contents[path].state
    ]


def _rules_in(data: bytes, path: str, projects: list[str]) -> Iterator[tuple[str, Rule]]:
    """What cannot load was never in force, and must not stop the change that mends it."""
    try:
        entry = read_entry(data, path)
    except BadInput:
        return
    if entry.expired or (entry.project and entry.project not in projects):
        return
    given = json.loads(entry.enforce or "[]")
    for each in given if isinstance(given, list) else [given]:
        with suppress(BadInput):
            yield entry.text, rules_of(json.dumps([each]))[0]


def _newest_steps(base: Snapshot) -> dict[str, receipts.Step]:
    ids = {path: id for path in base.under(RECEIPTS) if (id := receipts.id_at(path))}
    steps = []
    for path, content in base.read(ids).items():
        with suppress(BadInput):  # a damaged receipt approves nothing
            steps += receipts.check(ids[path], content.data).steps
    return chains.follow(steps).newest
