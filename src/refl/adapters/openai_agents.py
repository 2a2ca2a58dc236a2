"""A session for the OpenAI Agents SDK. Its protocol is structural, so the SDK is not imported."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, Any

from refl.api.proposer import Proposer, for_agent
from refl.learn.live_history import LiveHistory
from refl.secrets.structures import redact_data
from refl.store.layout import Layout

if TYPE_CHECKING:
    from agents import SessionSettings, TResponseInputItem

    from refl.learn.pipeline import Learning

_OPAQUE = ("id", "call_id", "encrypted_content", "image_url", "file_data")


class Session:
    """For `Runner.run(agent, text, session=Session(store, "s1"))`.

    The history lasts across restarts, with secrets redacted, and each item is also recorded as an
    episode. `pop_item` and `clear_session` change the history only; `refl purge` erases both.
    """

    def __init__(
        self,
        store: Proposer,
        session_id: str,
        user: str | None = None,
        session_settings: SessionSettings | None = None,
    ) -> None:
        self.session_id, self.session_settings = session_id, session_settings
        self._store = for_agent(store, user)
        self._history = LiveHistory(
            Layout.at(store.root, store._layout.database), session_id, self._store.user
        )

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """The newest `limit` items, oldest first."""
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        return [item for _, item in await asyncio.to_thread(self._history.items, limit)]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        await asyncio.to_thread(self._add, items)

    async def pop_item(self) -> TResponseInputItem | None:
        item: TResponseInputItem | None = await asyncio.to_thread(self._history.pop)
        return item

    async def clear_session(self) -> None:
        await asyncio.to_thread(self._history.clear)

    async def learn(self) -> Learning | None:
        """Stage what the history teaches. None if it has no message."""
        transcript = self._transcript(await asyncio.to_thread(self._history.items, None))
        return await asyncio.to_thread(self._store.learn, transcript) if transcript else None

    def _add(self, items: list[Any]) -> None:
        if transcript := self._transcript(self._history.add(redact_data(items, _OPAQUE))):
            self._store.record(transcript)

    def _transcript(self, numbered: list[tuple[int, Any]]) -> dict[str, Any] | None:
        from refl.formats.transcripts.messages import is_message

        messages = [item | {"id": f"i{number}"} for number, item in numbered if is_message(item)]
        return {"session_id": self.session_id, "messages": messages} if messages else None
