"""`StorePair`: reviewing, deciding and sharing with both stores in view."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from refl.api import Store
from refl.api.base import AnyPath
from refl.api.proposer_pair import Pair, in_its_store, summed
from refl.errors import BadInput
from refl.hosts import registry
from refl.store.change import Change
from refl.store.together import Together

if TYPE_CHECKING:
    from refl.curate.curator import Curation
    from refl.erase.purge import Purge
    from refl.propose.staging import Staging
    from refl.propose.suggestions import Suggestion
    from refl.review.approve import Approvals
    from refl.review.rollback import Rollback
    from refl.review.status import Status


class StorePair(Pair[Store], Store):
    def __init__(self, together: Together) -> None:
        super().__init__(together, Store)

    show = in_its_store("show")
    reopen = in_its_store("reopen")
    editable = in_its_store("editable")
    edit = in_its_store("edit")
    omit_rules = in_its_store("omit_rules")
    refresh = in_its_store("refresh")
    evaluate = in_its_store("evaluate")
    blame = in_its_store("blame")
    take_suggestion = in_its_store("take_suggestion")
    drop_suggestion = in_its_store("drop_suggestion")

    def remember(self, text: str, user: str | None = None, **options: Any) -> Staging:
        """A person says whom it is for."""
        return self.remember_for(False, text, user, **options)

    def reaches(self, change: Change) -> bool:
        """Whether `--all`, or a group's rollback, takes this change."""
        if change.audience == "shared":
            return True
        if change.staged_from is None:  # from no project, or by a release that did not say
            return self.team is None
        return change.staged_from in self.together.projects

    def status(self, *, clear: bool = False) -> Status:
        """The first store's, with what waits and what is wrong in both."""
        first, *others = (each.status(clear=clear) for each in self.stores)
        for own in others:
            waiting = [each for each in (first, own) if each.oldest_pending]
            oldest = min(waiting, key=lambda each: each.oldest_pending or "", default=first)
            first = replace(
                first,
                pending=first.pending + own.pending,
                stale=first.stale + own.stale,
                suggestions=first.suggestions + own.suggestions,
                problems=first.problems + own.problems,
                oldest_pending=oldest.oldest_pending,
                oldest_pending_days=oldest.oldest_pending_days,
            )
        return first

    def pending(self, **narrowing: str | None) -> list[Change]:
        found = [each for store in self.stores for each in store.pending(**narrowing)]
        found.sort(key=lambda change: change.created)
        return sorted(found, key=lambda change: change.support, reverse=True)

    def rejected(self, **narrowing: str | None) -> list[Change]:
        return [each for store in self.stores for each in store.rejected(**narrowing)]

    def suggestions(self, user: str | None = None) -> list[Suggestion]:
        return [each for store in self.stores[::-1] for each in store.suggestions(user)]

    def restore_suggestion(self, suggestion: Suggestion, staged_as: str | None = None) -> None:
        store = self.holder(staged_as) if staged_as else self.stores[-1]
        store.restore_suggestion(suggestion, staged_as)

    def approve_each(self, ids: Sequence[str] | None, **options: Any) -> Approvals:
        """One commit for each store."""
        from refl.review.approve import Approvals

        batches: dict[Store, list[str] | None] = dict(self._by_store(ids or ()))
        for store in self.stores if ids is None else ():
            changes = [] if store is self.team else store.pending()
            reached = [each.id for each in changes if self.reaches(each)]
            batches[store] = None if len(reached) == len(changes) else reached
        result = Approvals()
        for store, batch in batches.items():
            approvals = store.approve_each(batch, **options)
            result.approved += approvals.approved
            result.failed |= approvals.failed
        return result

    def reject(self, *ids: str, reason: str | None = None) -> list[str]:
        batches = self._by_store(ids).items()
        return [id for store, batch in batches for id in store.reject(*batch, reason=reason)]

    def take_back(self, *ids: str, reviewer: str | None = None) -> list[Change]:
        again: dict[str, Change] = {}
        for store, batch in self._by_store(ids).items():
            again.update(zip(batch, store.take_back(*batch, reviewer=reviewer), strict=True))
        return [again[id] for id in ids]

    def log(self, limit: int | None = None, path: AnyPath | None = None) -> list[Change]:
        if path:
            return self.holder(str(path)).log(limit, path)
        return _newest_first([each for store in self.stores for each in store.log(limit)])[:limit]

    def rollback_candidates(self, id: str | None = None, **group: str | None) -> list[Change]:
        if id is not None:
            return self.holder(id).rollback_candidates(id, **group)
        if not any(each is not None for each in group.values()):
            return _newest_first([e for store in self.stores for e in store.rollback_candidates()])
        found, errors = [], []
        for store in self.stores:
            try:
                found += self._group_in(store, group)
            except BadInput as error:
                errors.append(error)
        if not (reached := list(filter(self.reaches, found))):
            hint = "Roll one back by its id, or in its own project."
            raise errors[0] if errors and not found else BadInput("None is of this project", hint)
        return _newest_first(reached)

    def rollback(self, id: str | None = None, **options: Any) -> Rollback:
        """A group is one commit for each store."""
        from refl.review.rollback import roll_back

        group = {key: options.pop(key, None) for key in ("session", "author", "to")}
        if id is not None or not any(each is not None for each in group.values()):
            return self.holder(id or "").rollback(id, **group, **options)
        changes, results = self.rollback_candidates(**group), []
        how = options.get("reviewer"), options.get("yes", False), options.get("confirm")
        for store in self.stores:
            if ids := [each.id for each in changes if each.store == store.root]:
                with store._deciding() as workspace:
                    results.append(roll_back(workspace, ids, *how))
        return replace(results[0], others=results[1:])

    def purge(self, target: str | None = None, **options: Any) -> Purge:
        if target is not None:
            return self.holder(target).purge(target, **options)
        done, errors = [], []
        for store in self.stores:
            try:
                done.append(store.purge(**options))
            except BadInput as error:  # as when that store has nothing of it
                errors.append(error)
        if not done:
            raise errors[0]
        return replace(summed(done), applied=all(each.applied for each in done))

    def index(
        self, *, on_progress: Callable[[int, int], None] = lambda *_: None
    ) -> dict[str, int | None]:
        first, *others = (each.index(on_progress=on_progress) for each in self.stores)
        for other in others:
            first |= {key: (first[key] or 0) + n for key, n in other.items() if n is not None}
        return first

    def curate(self, *, on_progress: Callable[[int, int], None] = lambda *_: None) -> Curation:
        """A private entry that the team has too is left alone, or it would be served twice."""
        from refl.recall.joined import Joined, with_joined

        self._require_unbound("curate")
        folder = self.together.folder
        if len(self.stores) == 1:
            return self.stores[0]._curate(folder, on_progress)
        shared = with_joined(self.together.existing, None, folder, Joined.shared_paths)
        team, own = self.stores
        return summed([team._curate(folder, on_progress), own._curate(folder, on_progress, shared)])

    def import_host(
        self,
        host: str,
        *,
        project: AnyPath | None = None,
        user: str | None = None,
        all_projects: bool = False,
    ) -> Staging:
        from refl.sync import importing

        if user is not None or not self.team:
            return super().import_host(host, project=project, user=user, all_projects=all_projects)
        named, folder = registry.get(host), Path(project or ".").expanduser().resolve()
        with self.team._workspace() as team, self.own()._workspace() as own:
            return importing.import_host(team, named, folder, None, all_projects, own)

    def switch_audience(self, id: str) -> Staging:
        """Move a pending change to the other store. It gets a new id there."""
        from refl.propose.admission import admission
        from refl.propose.audience import stage_copy

        source = self.holder(id)
        target = self.own() if source is self.team else self._required_team()
        with source._workspace() as old, target._workspace() as new, admission(new) as gate:
            change = old.pending_change(id)
            result = stage_copy(new, gate, change, self.together.projects[0])
            old.inbox.discard(change.id)
            return result

    def share(
        self,
        *targets: str,
        branch: str | None = None,
        reviewer: str | None = None,
        takes_quotes: Callable[[list[str]], bool],
        confirm: Callable[[Staging], bool],
    ) -> Staging:
        """Stage approved private entries for the team, or commit them to `branch`.

        `takes_quotes` is shown the quotes that would travel, and `confirm` what would be committed.
        """
        from refl.propose.admission import admission
        from refl.propose.staging import Staging
        from refl.review.approve import approve_onto_branch
        from refl.review.share import drafts, not_yet_on

        store = self._required_team()
        for target in targets:
            if not self._own_has(target):
                raise BadInput(f"{target} is no private entry", "`refl log` shows which are.")
        with self._own._workspace() as own, store._workspace() as team, admission(team) as gate:
            if branch:
                team.git.require_free_branch(branch)

            def plan(with_quotes: bool) -> Staging:
                found = drafts(own, team, gate, list(targets), with_quotes)
                return not_yet_on(team, branch, found) if branch else found

            planned = plan(with_quotes=True)
            quotes = (each.quote for change in planned.staged for each in change.evidence)
            if not takes_quotes(list(dict.fromkeys(quotes))):
                planned = plan(with_quotes=False)
            result = Staging(skipped=planned.skipped)
            if branch and planned.staged and confirm(planned):
                result.staged = approve_onto_branch(team, planned.staged, branch, reviewer, "share")
            for draft in () if branch else planned.staged:
                result += gate.stage(gate.superseding(draft, draft.text or "") or draft)
            return result

    def _own_has(self, target: str) -> bool:
        from refl.propose.holding import holds

        if not self.together.has_own:
            return False
        with self._own._workspace() as own:
            return holds(own, target)

    def _required_team(self) -> Store:
        if not self.team:
            raise BadInput("This project has no store for the team", "`refl init` makes one.")
        return self.team

    def _by_store(self, ids: Sequence[str]) -> dict[Store, list[str]]:
        waiting: dict[str, Store] = {}
        for store in self.stores:
            with store._workspace() as workspace:
                waiting |= dict.fromkeys(workspace.inbox.ids(), store)
        batches: dict[Store, list[str]] = {}
        for id in ids:
            batches.setdefault(waiting.get(id) or self.holder(id), []).append(id)
        return batches

    def _group_in(self, store: Store, group: dict[str, str | None]) -> list[Change]:
        """`to` names a point in one store. In the other, the same time is meant."""
        to = group.get("to")
        if to is None or (holder := self.holder(to)) is store:
            return store.rollback_candidates(**group)
        since = _approved_at(holder.show(to))
        return [e for e in store.rollback_candidates() if _approved_at(e) > since and not e.reverts]


def _approved_at(change: Change) -> str:
    return change.approval.time if change.approval else change.created


def _newest_first(changes: list[Change]) -> list[Change]:
    return sorted(changes, key=_approved_at, reverse=True)
