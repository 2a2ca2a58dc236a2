"""What has become of each thing that an entry names."""

import re
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Literal, NamedTuple

from refl.errors import ReflError
from refl.recall.anchors.approvals import Approvals, Moment
from refl.recall.anchors.disk import Anchor, Disk
from refl.recall.anchors.names import PATH, Name, mentions
from refl.recall.anchors.past import Past, Tree
from refl.recall.anchors.tracing import Step, trace
from refl.recall.anchors.wording import is_unwanted
from refl.store.layout import Layout
from refl.store.ledger import Ledger
from refl.text import one_line, visible

_SHALLOW = "this clone is shallow; `git fetch --unshallow` gets the rest"
_PARTIAL = "this partial clone lacks what files held before; curate in a full one"
_NOUNS = {"make": "the make target", "just": "the recipe"}


class Finding(NamedTuple):
    name: Name
    state: Literal["fine", "renamed", "removed", "missing", "unchecked"] = "fine"
    was: Anchor | None = None  # None if the name is no anchor
    now: Anchor | None = None
    steps: tuple[Step, ...] = ()
    # Until what changes it holds, beside `was` coming back and `now` going.
    until: Literal["ever", "branch", "commit"] = "ever"
    obstacle: str = ""  # to checking

    @property
    def new_word(self) -> str:
        """The new name, as short as the old one was written."""
        assert self.was and self.now
        if self.now.script:
            return self.now.script
        left_off = self.was.place[: -len(self.name.word)]
        if left_off and self.now.place.endswith(f"/{self.was.place.removeprefix(left_off)}"):
            return self.name.word
        return self.now.place.removeprefix(left_off)

    @property
    def why(self) -> str | None:
        """Why the entry may be out of date. It reaches prompts, so no commit's words are in it."""
        if self.state == "missing":
            return f"{label(self.name)} is gone from the work tree"
        if self.state not in ("renamed", "removed"):
            return None
        how = f"renamed to {_shown(self.new_word)}" if self.now else "removed"
        return f"{label(self.name)} was {how} in commit {self.steps[-1].commit.id[:7]}"


def label(name: Name) -> str:
    noun = "" if name.kind == PATH else _NOUNS.get(name.kind, "the script")
    return f"{noun} {_shown(name.word)}".strip()


def _shown(word: str) -> str:
    return visible(one_line(word, 200))


class Checker:
    """For one store's entries, in one project."""

    def __init__(self, layout: Layout, ledger: Ledger, disk: Disk) -> None:
        self.disk, self._past = disk, Past(disk.top)
        self._approvals = Approvals(layout, ledger, disk, self._past)

    def check(self, path: str, text: str, names: list[Name]) -> Iterator[Finding]:
        named = mentions(text)
        unwanted = {each.name for each in named if is_unwanted(text, each)}
        moments = tee(self._approvals.moments(path, text), len(names))
        obstacle = ""
        for name, its_moments in zip(names, moments, strict=True):
            if name in unwanted or self.disk.has(Anchor.at_top(name)):
                at_top = None if name in unwanted else Anchor.at_top(name)
                yield Finding(name, "fine", at_top, at_top)
                continue
            try:
                found = self._find(name, text, its_moments) if not obstacle else None
            except ReflError as error:
                found, obstacle = None, _obstacle(error)
            if not found:
                yield Finding(name, "unchecked", until="commit", obstacle=obstacle)
            elif found.state == "renamed" and _is_said(found, (each.name for each in named)):
                yield found._replace(state="fine")
            else:
                yield found

    def _find(self, name: Name, text: str, moments: Iterable[Moment]) -> Finding:
        none = Finding(name)
        for moment in moments:
            for commit in moment.commits:
                if anchor := _resolve(name, text, self._past.at(commit)):
                    return self._follow(name, anchor, commit)
            if name in moment.on_disk:
                return self._follow(name, Anchor.at_top(name), next(iter(moment.commits), None))
            if moment.is_cut_off and not self._is_ignored(Anchor.at_top(name)):
                none = Finding(name, "unchecked", until="branch", obstacle=_SHALLOW)
            elif not moment.is_exact:
                none = none._replace(until="branch")
        return none

    def _follow(self, name: Name, anchor: Anchor, since: str | None) -> Finding:
        if self.disk.has(anchor):
            return Finding(name, "fine", anchor, anchor)
        if self._is_ignored(anchor):
            return Finding(name)
        try:
            steps = tuple(trace(self._past, anchor, since))
        except ReflError as error:
            if not since or self._past.git.merge_base(since) != since:
                raise
            # This branch had it, so it is gone, though git cannot say where to.
            return Finding(name, "missing", anchor, until="commit", obstacle=_obstacle(error))
        now = steps[-1].new if steps else anchor
        found = Finding(name, "fine", anchor, now, steps, "branch")
        if now is None:
            return found._replace(state="removed")
        if steps and found.new_word != name.word:
            found = found._replace(state="renamed")
        if self.disk.has(now):
            return found
        found = found._replace(until="commit")
        if self._past.head and (head := self._past.at(self._past.head)).has(now):
            is_deleted = found.state == "fine" and not self._is_left_out(now, head)
            return found._replace(state="missing") if is_deleted else found
        if self.disk.shallow_ends:
            return found._replace(state="unchecked", obstacle=_SHALLOW)
        return found  # this branch never had it

    def _is_ignored(self, anchor: Anchor) -> bool:
        """What a build makes comes and goes."""
        return anchor.kind == PATH and self._past.git.ignores(anchor.place)

    def _is_left_out(self, anchor: Anchor, head: Tree) -> bool:
        """By git itself, as in a sparse checkout, so that nobody deleted it."""
        if anchor.kind == PATH:
            return self._past.git.is_clean(f":(literal){anchor.place}")
        files = {each.file for each in (head.scripts(anchor) or {}).values()}
        return all(self._past.git.is_clean(f":(literal){file}") for file in files)


def _obstacle(error: ReflError) -> str:
    return _PARTIAL if "promisor remote" in error.problem else error.problem


def _resolve(name: Name, text: str, tree: Tree) -> Anchor | None:
    """From the top, else the only one that fits, else a script whose folder the text names."""
    if name.kind == PATH:
        places = [name.word] if tree.has(Anchor.at_top(name)) else tree.ending_in(name.word)
        return Anchor(PATH, places[0]) if len(places) == 1 else None
    homes, words = tree.homes_of(name.kind, name.word), re.findall(r"[\w-]+", text)
    if len(homes) > 1:
        homes = [""] if "" in homes else [e for e in homes if e.rpartition("/")[2] in words]
    return Anchor(name.kind, homes[0], name.word) if len(homes) == 1 else None


def _is_said(renamed: Finding, names: Iterable[Name]) -> bool:
    """As in "use new.py, not old.py", which knows of the rename."""
    assert renamed.now
    new = f"/{renamed.now.script or renamed.now.place}"
    others = (each for each in names if each.kind == renamed.name.kind and each != renamed.name)
    old = f"/{renamed.name.word}"
    return any(new.endswith(f"/{e.word}") and not old.endswith(f"/{e.word}") for e in others)
