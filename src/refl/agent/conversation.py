"""One conversation's memory, and the prompt that is made of it for each answer."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from refl.agent import integrity
from refl.agent.integrity import Concern
from refl.api.proposer import Proposer
from refl.api.serving import note_served
from refl.errors import BadInput
from refl.learn.live_history import LiveHistory
from refl.models.interface import CutOff, Message, Style, message
from refl.models.talk import Talk
from refl.models.thinking import without_thinking
from refl.propose.staging import Staging
from refl.propose.workspace import Workspace
from refl.recall.context import tokens
from refl.recall.query import View
from refl.recall.user_scope import UserScope
from refl.secrets import redact
from refl.store.layout import Layout
from refl.text import one_line

_INSTRUCTIONS = (
    "You are an assistant with a lasting memory. Keep to the approved memory below, and to the "
    "persona and goals in it. If you do not know or remember something, say so."
)
_REVISE = "Check your answer:\n{}\nWrite it again without those faults, and do not mention this."
_MARK = "\n[unverified: "  # a marked answer is no ground for a later one
# Shares of the model's window. The rest is for the short-term buffer.
_ANSWER, _APPROVED, _WORKING = 0.2, 0.2, 0.12
_AFTER_PAGING = 0.6  # of the buffer's room, so that not every turn moves the prompt's start
_MOST_RECALLED, _PER_MESSAGE = 4, 6


class Reply(NamedTuple):
    text: str
    concerns: list[Concern]  # what is still wrong with it
    revised: list[Concern]  # why its first draft was written again

    @property
    def marked(self) -> str:
        return self.text + "".join(f"{_MARK}{each}]" for each in self.concerns)


class Piece(NamedTuple):
    """`text` is more of the answer. After `revising` it starts again. `done` has the reply."""

    kind: str
    text: str = ""
    reply: Reply | None = None


class Conversation:
    def __init__(self, store: Proposer, talk: Talk, session: str) -> None:
        """`store` is bound to the user who talks."""
        self._store, self._talk, self.session = store, talk, session
        self._layout, self._window = (
            Layout.at(store.root, store._layout.database),
            store.settings()["context_tokens"],
        )
        self._history = LiveHistory(store._layout_for_turns(), session, store.user)
        self._buffer = [item | {"id": f"t{n}"} for n, item in self._history.items(200)]
        if not all(isinstance(each.get("content"), str) for each in self._buffer):
            raise BadInput(f"The session {session} is not a chat", "Give another, or none.")
        self._has_news = False
        self.notes: list[str] = []
        self.learned = Staging()
        self._counts = dict.fromkeys(
            ("answers", "paged_out", "revised", "marked", "prompt_tokens"), 0
        )

    def answer(self, text: str) -> Iterator[Piece]:
        """Nothing is kept of an exchange that fails, so it can simply be tried again."""
        text = redact(text).strip()
        if not text:
            raise BadInput("The message is empty", "Say something.")
        messages = self._prompt(text)
        style = Style(int(self._window * _ANSWER))
        draft, cut_off = yield from self._streamed(messages, style)
        faults = found = self._concerns(draft, text)
        if faults:
            yield Piece("revising", "; ".join(map(str, faults)))
            quoted = "\n".join(f"- {each}" for each in faults[:3])
            again = [message("assistant", draft), message("user", _REVISE.format(quoted))]
            draft, cut_off = yield from self._streamed(self._within(messages, again), style)
            found = self._concerns(draft, text)
        found = [*found, *cut_off]
        reply = Reply(draft, found, faults)
        self._keep(message("user", text), message("assistant", redact(reply.marked)))
        self._counts["answers"] += 1
        self._counts["revised"] += 1 if faults else 0
        self._counts["marked"] += 1 if found else 0
        yield Piece("done", reply=reply)

    def learn(self) -> Staging:
        """Stage what the turns that are new since the last time teach."""
        if self._has_news:
            transcript = self._transcript(self._buffer)
            self.learned += self._store.learn(transcript, author="chat:refl", resume=True)
            self._has_news = False
        return self.learned

    def stats(self) -> dict[str, Any]:
        return self._counts | {
            "session": self.session,
            "model": self._talk.backend.name,
            "window_tokens": self._window,
            "buffer_turns": len(self._buffer),
            "buffer_tokens": _size(self._buffer),
            "notes": len(self.notes),
            "staged": len(self.learned.staged),
        }

    def _prompt(self, text: str) -> list[Message]:
        approved = self._store.context_block(text, budget=int(self._window * _APPROVED))
        note_served(self._store, (each.id for each in approved.included), self.session)
        system = f"{_INSTRUCTIONS}\n{approved.plain}".strip()
        question = message("user", text)
        room = int(self._window * (1 - _ANSWER - _WORKING)) - tokens(system) - _size([question])
        if room < 0:
            raise BadInput(
                "That message does not fit the model's window",
                "Shorten it, or raise `context_tokens`.",
            )
        if _size(self._buffer) > room:
            self.learn()
            while self._buffer and _size(self._buffer) > room * _AFTER_PAGING:
                self._counts["paged_out"] += len(self._buffer[:2])
                del self._buffer[:2]
        recent = [message(each["role"], each["content"]) for each in self._buffer]
        system += self._working_memory(text)
        messages = [message("system", system), *recent, question]
        self._counts["prompt_tokens"] = _size(messages)
        return messages

    def _working_memory(self, text: str) -> str:
        """The task's notes, and this conversation's paged-out turns that bear on the message.

        Other sessions' turns are unreviewed, and reach the prompt only as approved lessons.
        """
        shown = {each["id"] for each in self._buffer}
        is_whole = len(self._history.items(len(shown) + 1)) == len(shown)
        hits = [] if is_whole else self._store.recall(text, 40, episodes=True)
        paged = [hit for hit in hits if hit.session == self.session and hit.turn not in shown]
        lines = [f"- note: {one_line(note)}" for note in reversed(self.notes)]
        lines += [f"- {hit.role} said: {one_line(hit.text, 400)}" for hit in paged[:_MOST_RECALLED]]
        block = heading = "\nWorking memory, from earlier in this conversation (not reviewed):"
        for line in lines:
            if tokens(block + line) < self._window * _WORKING:
                block += f"\n{line}"
        return "" if block == heading else block

    def _within(self, messages: list[Message], more: list[Message]) -> list[Message]:
        """Room for a revision comes from the oldest turns, and then from the draft's end."""
        system, *recent = messages
        room = int(self._window * (1 - _ANSWER))
        while len(recent) > 1 and _size([system, *recent, *more]) > room:
            del recent[:2]
        if (excess := _size([system, *recent, *more]) - room) > 0:
            more[0]["content"] = more[0]["content"][: -excess * 3] or "…"
        return [system, *recent, *more]

    def _streamed(
        self, messages: list[Message], style: Style
    ) -> Generator[Piece, None, tuple[str, list[Concern]]]:
        """An answer that was cut off is kept, and marked, so that the user can ask for the rest."""
        text, cut_off = "", []
        try:
            for piece in self._talk.stream(messages, style):
                text += piece
                yield Piece("text", piece)
        except CutOff:
            end = f"…{one_line(text)[-40:]}"
            cut_off = [Concern("cut-off", end, "is where the token limit cut the answer off")]
        return without_thinking(text).strip(), cut_off

    def _concerns(self, answer: str, question: str) -> list[Concern]:
        def said_by(role: str) -> list[str]:
            texts = (each["content"] for each in self._buffer if each["role"] == role)
            return [text for text in texts if _MARK not in text]

        def recorded(claim: str) -> list[str]:
            hits = self._store.recall(claim, 10, episodes=True)
            return [hit.text for hit in hits if _MARK not in hit.text]

        user = self._store.user
        with Workspace(self._layout, UserScope(user)) as space, space.entries() as known:
            view = View(self._layout.root, user, Path.cwd())
            grounds = integrity.Grounds(
                lambda sentence: known.near_in(view, sentence, 8),
                recorded,
                [*self.notes, *said_by("user"), question],
                said_by("assistant"),
            )
            return integrity.concerns(answer, grounds)

    def _keep(self, *messages: Message) -> None:
        """Recorded at once, so that paging a turn out, or a crash, loses nothing."""
        kept = [item | {"id": f"t{n}"} for n, item in self._history.add(list(messages))]
        self._store.record(self._transcript(kept))
        self._buffer += kept
        self._has_news = True

    def _transcript(self, messages: list[dict[str, str]]) -> dict[str, Any]:
        return {"session_id": self.session, "messages": messages}


def _size(messages: list[Message]) -> int:
    return sum(tokens(each["content"]) + _PER_MESSAGE for each in messages)
