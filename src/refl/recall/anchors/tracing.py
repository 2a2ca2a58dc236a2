"""Following an anchor through a project's history, to where it is now or to its removal."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from refl.recall.anchors.disk import Anchor
from refl.recall.anchors.names import PATH
from refl.recall.anchors.past import Past
from refl.recall.anchors.scripts import MANIFESTS
from refl.store.git import object_id
from refl.store.git_history import Commit

_LEAST_KEPT = 0.2  # of a file's lines, for one of the same name to be the same file


class Step(NamedTuple):
    commit: Commit
    old: Anchor
    new: Anchor | None  # None if it was removed


def trace(past: Past, anchor: Anchor, since: str | None) -> list[Step]:
    """Empty if no commit after `since` took it away, as on a branch that never had it."""
    steps: list[Step] = []
    now: Anchor | None = anchor
    while now and past.head and not past.at(past.head).has(now):
        commit = next(_removals(past, now, since), None)
        if not commit:
            break
        steps.append(Step(commit, now, _successor(past, now, since, commit)))
        now, since = steps[-1].new, commit.id
    return steps


def _removals(past: Past, anchor: Anchor, since: str | None) -> Iterator[Commit]:
    """Newest first. The second search finds what a merge itself took away."""
    if anchor.kind == PATH:
        options, paths = ["--diff-filter=D"], [f":(literal){anchor.place}"]
    else:
        names = [posixpath.join(anchor.place, name) for name in MANIFESTS[anchor.kind]]
        trees = (past.at(each) for each in (since, past.head) if each)
        names += [each.file for tree in trees for each in (tree.scripts(anchor) or {}).values()]
        paths = [*(f":(literal){name}" for name in dict.fromkeys(names)), "*.mk", "*.just"]
        options = [f"-G{anchor.script.replace('.', '[.]')}|include|import|%"]
    span = f"{since}..HEAD" if since else "HEAD"
    for merges in ([], ["--first-parent", "--diff-merges=first-parent"]):
        for commit in past.git.commits(*options, *merges, span, paths=paths):
            was_there = commit.parents and past.at(commit.parents[0]).has(anchor)
            if was_there and not past.at(commit.id).has(anchor):
                yield commit


def _successor(past: Past, anchor: Anchor, since: str | None, commit: Commit) -> Anchor | None:
    """The new one may have been added first, and the old one removed in a later commit."""
    starts = dict.fromkeys(filter(None, (commit.parents[0], since)))
    had = [each for each in starts if past.at(each).has(anchor)]
    if anchor.kind != PATH:
        return next(filter(None, (_renamed_script(past, anchor, e, commit.id) for e in had)), None)
    sizes = {each: len(past.at(each).under(anchor.place)) for each in had}
    for start in had:
        if 2 * sizes[start] < max(sizes.values()):
            continue  # the last few files to leave a folder do not tell where it went
        find = _moved_folder if sizes[start] else _moved_file
        if place := find(past, anchor.place, start, commit.id):
            return Anchor(PATH, place)
    return None


def _moved_file(past: Past, path: str, start: str, end: str) -> str | None:
    before, name = past.at(start), posixpath.basename(path)
    moves = past.moves(start, end)
    # Git takes any two empty files for a rename.
    is_empty = before.blobs[path] == object_id(b"", before.blobs[path])
    for old, new in moves:
        if old == path and new and (not is_empty or posixpath.basename(new) == name):
            return new
    # Moved and much changed: the one file of that name went, and one came.
    namesakes = [new for old, new in moves if new and not old and posixpath.basename(new) == name]
    if not len(namesakes) == len(before.ending_in(name)) == 1:
        return None
    lines, kept = _lines(before.read(path)), _lines(past.at(end).read(namesakes[0]))
    return namesakes[0] if len(lines & kept) >= _LEAST_KEPT * len(lines) else None


def _lines(text: str | None) -> set[str]:
    return {line.strip() for line in (text or "").splitlines() if any(map(str.isalpha, line))}


def _moved_folder(past: Past, folder: str, start: str, end: str) -> str | None:
    """Where most of its files went, if they kept their places in it."""
    files, homes = past.at(start).under(folder), Counter[str]()
    moves = past.moves(start, end)
    arrived = {new for _, new in moves if new}
    for old, new in moves:
        if old and new and old.startswith(f"{folder}/"):
            rest = old.removeprefix(folder)
            homes.update([new.removesuffix(rest)] if new.endswith(rest) else [])
    for home, _ in homes.most_common(1):
        kept = sum(home + path.removeprefix(folder) in arrived for path in files)
        if 2 * kept > len(files):
            return home
    return None


def _renamed_script(past: Past, anchor: Anchor, start: str, end: str) -> Anchor | None:
    """The one new script with the same body, or the same script in another folder."""
    before, after = (past.at(each).scripts(anchor) or {} for each in (start, end))
    if anchor.script not in before:
        return None
    body = before[anchor.script].body
    # A body may say its own name, as in `echo lint`.
    own_name = re.compile(rf"(?<![\w-]){re.escape(anchor.script)}(?![\w-])")
    new = [
        name
        for name in after.keys() - before.keys()
        if after[name].body in (body, name.join(own_name.split(body)))
    ]
    if len(new) == 1 and body:
        return anchor._replace(script=new[0])
    homes = (set(past.at(each).homes_of(anchor.kind, anchor.script)) for each in (end, start))
    moved = set.difference(*homes)
    return anchor._replace(place=moved.pop()) if len(moved) == 1 else None
