"""`ProposerPair`: reading and proposing with both stores in view."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from refl.api.base import AnyPath, folder_of, user_name
from refl.api.proposer import Proposer
from refl.errors import BadInput
from refl.store import together
from refl.store.entry import Entry
from refl.store.layout import Layout
from refl.store.paths import SKILL_FILE
from refl.store.together import Together
from refl.text import encodable

if TYPE_CHECKING:
    from refl.learn.pipeline import Learning
    from refl.learn.signals.outcome import Evaluation
    from refl.propose.skill_files import SkillInfo
    from refl.propose.staging import Staging
    from refl.recall.context import Block
    from refl.recall.hits import Hit
    from refl.sync.report import Synced

R = TypeVar("R")
S = TypeVar("S", bound=Proposer)


def summed(results: list[R]) -> R:
    """One result of several stores', whose fields are lists and numbers."""
    columns = {name: [vars(each)[name] for each in results] for name in vars(results[0])}
    return type(results[0])(**{name: sum(rest, first) for name, (first, *rest) in columns.items()})


def in_its_store(method: str) -> Callable[..., Any]:
    """A method that runs in whichever store holds what its first argument names."""

    def forward(self: Pair[Any], target: Any, *args: Any, **options: Any) -> Any:
        return getattr(self.holder(str(target)), method)(target, *args, **options)

    return forward


class Pair(Proposer, Generic[S]):
    """A method that is not named here works on the project's store, if it has one."""

    def __init__(self, both: Together, kind: type[S]) -> None:
        super().__init__(both.team or both.own)
        self.together = both
        self.team = kind(both.team) if both.team else None
        self._own = kind(both.own)
        self._serves_the_person = True

    def as_user(self, user: str | None) -> Self:
        bound = copy.copy(super().as_user(user))
        bound.team = self.team.as_user(user) if self.team else None
        bound._own = self._own.as_user(user)
        bound._serves_the_person = not (user and self.team)
        return bound

    @property
    def stores(self) -> list[S]:
        """Those that exist, the team's first."""
        has_own = self._serves_the_person and self.together.has_own
        return [each for each in (self.team, self._own if has_own else None) if each]

    def _in_view(self) -> Sequence[Any]:
        return self.stores

    def own(self) -> S:
        """The person's store, to write to."""
        from refl.store.personal import make_personal

        make_personal(self.together.own)
        return self._own

    def holder(self, target: str) -> S:
        """The store that has this id, skill or path; the first, if neither has."""
        from refl.propose.holding import holds

        found = []
        for store in self.stores:
            with store._users_workspace() as workspace:
                if holds(workspace, target):
                    found.append(store)
        if len(found) > 1 and all(char in "0123456789abcdef" for char in target.lower()):
            raise BadInput(f"The id {target!r} is ambiguous: both stores have one", "Type more.")
        return (found or self.stores)[0]

    outcome = in_its_store("outcome")
    forget = in_its_store("forget")
    pin = in_its_store("pin")
    enforce = in_its_store("enforce")
    editable_rules = in_its_store("editable_rules")

    def remember(self, text: str, user: str | None = None, **options: Any) -> Staging:
        """An agent cannot say whom it is for, so what may be personal is private."""
        from refl.propose.personal import is_for_the_team

        entry = Entry(text, options.get("type", "note"), expires=options.get("expires"))
        said = [options.get(each) or "" for each in ("quote", "fix")]
        return self.remember_for(not is_for_the_team(entry, said), text, user, **options)

    def remember_for(self, private: bool, text: str, user: str | None, **options: Any) -> Staging:
        user = self._acting_for(user)
        if (replaced := options.get("supersedes")) and (
            store := self.holder(replaced)
        ) is not self.team:
            return store.remember(text, user, **options)
        is_ours = bool(user) or not self._serves_the_person or not private or bool(replaced)
        if self.team and is_ours:
            return self.team.remember(text, user, **options)
        if not user and not Entry(text, options.get("type", "note")).traits.is_about_the_user:
            options["project"] = options.get("project") or self.together.folder
        return self.own().remember(text, user, **options)

    def record(self, *transcripts: Any, user: str | None = None) -> int:
        return self._keeper(user).record(*transcripts, user=user)

    def learn(self, *transcripts: Any, **options: Any) -> Learning:
        if (keeper := self._keeper(options.get("user"))) is self.team or not self.team:
            return keeper.learn(*transcripts, **options)
        from refl.learn import pipeline
        from refl.learn.options import Options

        checked = Options.checked(transcripts, options.pop("since", None), **options)
        with keeper._users_workspace() as own, self.team._users_workspace() as team:
            return pipeline.learn(own, transcripts, checked, team)

    def sessions(self, limit: int | None = None) -> list[Evaluation]:
        return [each for store in self.stores[::-1] for each in store.sessions(limit)][:limit]

    def recall(
        self, query: str, k: int = 10, user: str | None = None, episodes: bool = False, **how: Any
    ) -> list[Hit]:
        found = [each.recall(query, k, user, episodes, **how) for each in self.stores]
        if len(found) == 2:
            turns = [hit for hit in found[1] if not hit.reviewed]
            found[1] = turns if user else turns + self._unshared(found[1])
        hits = {(hit.id, hit.text): hit for each in found for hit in each}.values()
        return sorted(hits, key=lambda hit: -hit.score)[:k]

    def context_block(
        self,
        query: str | None = None,
        user: str | None = None,
        budget: int = 2000,
        *,
        project: AnyPath | None = None,
        skills: Sequence[str] = (),
    ) -> Block:
        from refl.recall.encoders import Encoders
        from refl.recall.joined import with_joined
        from refl.recall.prompt_block import prompt_block

        if user or len(self.stores) == 1 or budget < 1:
            return self.stores[0].context_block(query, user, budget, project=project, skills=skills)
        asked, names = encodable(query or ""), list(map(encodable, skills))
        encoders = Encoders(self.settings())
        job = partial(prompt_block, encoders=encoders, query=asked, skills=names, budget=budget)
        return with_joined(self.together.existing, None, folder_of(project), job)

    def around(self, *args: Any, **options: Any) -> list[Hit]:
        try:
            return self.stores[-1].around(*args, **options)
        except BadInput:
            return self.stores[0].around(*args, **options)

    def skills(self) -> list[SkillInfo]:
        found = {each.name: each for store in self.stores[::-1] for each in store.skills()}
        return sorted(found.values(), key=lambda each: each.name)

    def read_skill(self, name: str, file: str = SKILL_FILE) -> str:
        return self.holder(name).read_skill(name, file)

    def write_skill(self, name: str, *args: Any, **options: Any) -> Staging:
        return self.holder(name).write_skill(name, *args, **options)

    def sync(self, host: str | None = None) -> Synced:
        from refl.sync.connection import connections

        first, *others = self.stores
        results = [first.sync(host)] if host or connections(first.root) or not others else []
        results += [each.sync() for each in others if not host and connections(each.root)]
        return summed(results or [first.sync()])

    def _own_layout(self) -> Layout:
        return self.together.own

    def _layout_for_turns(self) -> Layout:
        return self._keeper(None)._layout

    def _keeper(self, user: str | None) -> S:
        """Of recorded turns. A named user's stay with the project, as their entries do."""
        is_named = user_name(user) or not self._serves_the_person
        return self.team if self.team and is_named else self.own()

    def _unshared(self, own: list[Hit]) -> list[Hit]:
        from refl.recall.joined import Joined, with_joined

        def unshared(joined: Joined) -> list[Hit]:
            entries = ((hit, joined.own_at(hit.path)) for hit in own if hit.path)
            return [hit for hit, rows in entries if not any(map(joined.team_has, rows))]

        return with_joined(self.together.existing, None, self.together.folder, unshared)


def opened_for_agent(root: Path, folder: Path) -> Proposer:
    """What an agent gets whose installed command names the store at `root`."""
    both = together.for_agent(root, folder)
    return Pair(both, Proposer) if both else Proposer.open(root)
