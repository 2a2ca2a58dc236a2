"""Giving an agent each entry once, and telling it when one that it has is changed or undone."""

from collections.abc import Callable
from contextlib import ExitStack, suppress

from refl.adapters.hook.call import HookCall
from refl.adapters.hook.served import Served, mark_of
from refl.errors import Failed
from refl.recall import tally
from refl.recall.context import Block
from refl.recall.index import ApprovedEntries
from refl.recall.joined import Joined, with_joined
from refl.recall.query import View
from refl.recall.table import Indexed
from refl.store import locks

_PATIENCE = 2  # seconds


class Serving:
    """One reply's view of the stores, and of what its agent already has from them."""

    def __init__(self, call: HookCall, joined: Joined) -> None:
        self.joined, self._call = joined, call
        self.records = {layout.root: Served(call, layout) for layout in call.layouts}

    def is_new(self, entry: Indexed) -> bool:
        record, key = self._record_of(entry), _key(entry)
        return key not in record.present or not record.has(key, self._mark(entry))

    def news(self) -> tuple[list[Indexed], list[str]]:
        """Of the memories that it was given: those with another text, and the ids of those gone."""
        gone: list[str] = []

        def changed(entries: ApprovedEntries, view: View) -> list[Indexed]:
            record, position = self.records[view.store_root], entries.position()
            ids = [key for key in record.marks if not key.startswith("skill ")]
            if record.position == position or not ids:
                record.position = position
                return []
            found = entries.where("id", ids)
            for id in sorted(set(ids) - {each.id for each in found}):
                record.drop(id)
                gone.append(id)
            record.position = position
            texts = ((each, entries.text(each)) for each in found if each.section)
            return [each for each, text in texts if text and mark_of(text) != record.marks[each.id]]

        return self.joined.find(changed), gone

    def give(self, block: Block) -> None:
        for entry in block.included:
            self._record_of(entry).add(_key(entry), self._mark(entry))
        for entry in block.left_out:
            if entry.id in (record := self._record_of(entry)).marks:
                record.position = ""  # a change that did not fit is told next time
        for record in self.records.values():
            record.save()
        memories = [each for each in block.included if not each.is_skill]
        self.joined.note_use(memories)
        for layout in self._call.layouts:
            ids = [each.id for each in memories if self.joined.layout_of(each) == layout]
            tally.note(layout, "served", ids, self._call.event.session, user=self._call.user)

    def _record_of(self, entry: Indexed) -> Served:
        return self.records[self.joined.layout_of(entry).root]

    def _mark(self, entry: Indexed) -> str:
        return "" if entry.is_skill else mark_of(self.joined.text(entry) or "")


def serve(call: HookCall, choose: Callable[[Serving], Block]) -> str:
    """The text of the block that `choose` makes. Its entries count as served."""

    def job(joined: Joined) -> str:
        with ExitStack() as stack:
            # A host runs the hooks of parallel tool calls side by side. Without the lock, the
            # worst is a lesson that comes twice.
            with suppress(Failed, OSError):
                stack.enter_context(locks.holding(call.layout.state / "served.lock", _PATIENCE))
            serving = Serving(call, joined)
            block = choose(serving)
            serving.give(block)
            return block.text

    return with_joined(call.layouts, call.user, call.folder, job, call.host)


def _key(entry: Indexed) -> str:
    """A skill's name is its author's words, which the record must not hold."""
    return f"skill {entry.sha256[:12]}" if entry.is_skill else entry.id
