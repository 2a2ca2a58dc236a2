"""The methods of `Store` that read approved content and episodes, and keep them in order."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from pathlib import Path
from typing import TYPE_CHECKING

from refl.api.base import AnyPath, Base, T, folder_of
from refl.errors import BadInput
from refl.hosts import registry
from refl.text import encodable

if TYPE_CHECKING:
    from refl.curate.curator import Curation
    from refl.propose.staging import Staging
    from refl.recall.context import Block
    from refl.recall.hits import Hit
    from refl.recall.service import Recall
    from refl.sync.report import Synced


class Using(Base):
    def recall(
        self,
        query: str,
        k: int = 10,
        user: str | None = None,
        episodes: bool = False,
        *,
        project: AnyPath | None = None,
        explain: bool = False,
        nearest: bool = False,
    ) -> list[Hit]:
        """Approved memories and skills, best first; with `episodes`, recorded turns too.

        `project` is a folder, by default the current one. Other projects' entries are left out.
        With `nearest`, for a prompt, the closest entries are returned even if they match weakly.
        """
        if k < 1:
            raise BadInput(f"Cannot return {k} results", "Ask for at least 1.")
        k = min(k, 1_000_000)
        return self._recalling(
            user,
            project,
            lambda recall: recall.search(encodable(query), k, episodes, explain, nearest),
        )

    def around(
        self,
        id: str,
        before: int = 3,
        after: int = 3,
        user: str | None = None,
        *,
        project: AnyPath | None = None,
    ) -> list[Hit]:
        """The recorded turn with a hit's `id` and its neighbours, in order. It has the score 1."""
        if min(before, after) < 0:
            raise BadInput("Cannot return fewer than 0 turns", "Ask for 0 or more.")
        return self._recalling(
            user, project, lambda recall: recall.around(encodable(id), before, after)
        )

    def context(
        self,
        query: str | None = None,
        user: str | None = None,
        budget: int = 2000,
        *,
        project: AnyPath | None = None,
        skills: Sequence[str] = (),
    ) -> str:
        """A prompt block of at most `budget` tokens. The `skills` named come with their bodies."""
        return self.context_block(query, user, budget, project=project, skills=skills).text

    def context_block(
        self,
        query: str | None = None,
        user: str | None = None,
        budget: int = 2000,
        *,
        project: AnyPath | None = None,
        skills: Sequence[str] = (),
    ) -> Block:
        """`context`, with the entries that are in the block and those that did not fit."""
        if budget < 1:
            raise BadInput(f"Nothing fits in {budget} tokens", "Give a larger budget.")
        asked, names = encodable(query or ""), list(map(encodable, skills))
        return self._recalling(user, project, lambda recall: recall.context(asked, names, budget))

    def index(
        self, *, on_progress: Callable[[int, int], None] = lambda *_: None
    ) -> dict[str, int | None]:
        """Bring the search index up to date, and embed all that is not yet embedded."""
        from refl.recall.service import index_all

        self._require_unbound("index")
        return self._with_caches(lambda w: index_all(w.layout, w.ledger, w.settings, on_progress))

    def curate(self, *, on_progress: Callable[[int, int], None] = lambda *_: None) -> Curation:
        """Compact old episodes, and stage the changes that would keep the store small and true.

        Entries are checked against the store's project, or the one around the current folder.
        """
        return self._curate(folder_of(None), on_progress)

    def _curate(
        self,
        folder: Path,
        on_progress: Callable[[int, int], None],
        left_alone: Set[str] = frozenset(),
    ) -> Curation:
        from refl.curate.curator import curate

        self._require_unbound("curate")
        return self._with_caches(lambda each: curate(each, folder, on_progress, left_alone))

    def pin(self, target: str, pinned: bool = True, *, author: str | None = None) -> Staging:
        """Stage pinning a memory or a skill, which keeps the curator from archiving it."""
        from refl.curate.pins import pin
        from refl.propose.origin import stated

        with self._users_workspace() as workspace:
            return pin(workspace, target, pinned, stated(workspace, author))

    def sync(self, host: str | None = None) -> Synced:
        """Export approved content to connected hosts, and stage what they wrote by themselves."""
        from refl.sync import connect

        self._require_unbound("sync")
        with self._users_workspace() as workspace:
            return connect.sync_hosts(workspace, registry.named(host) if host else None)

    def _recalling(
        self, user: str | None, project: AnyPath | None, job: Callable[[Recall], T]
    ) -> T:
        from refl.recall.query import View
        from refl.recall.service import Recall

        view = View(self.root, self._acting_for(user), folder_of(project))
        return self._with_caches(lambda w: job(Recall.once(w.layout, w.ledger, w.settings, view)))
