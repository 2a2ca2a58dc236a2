"""A quote among the turns around it."""

import re
from typing import Any

from refl.enforce.replay import tool_call
from refl.formats.transcripts.model import Turn
from refl.recall.hits import Hit
from refl.serve.reviewers import Review
from refl.store.change import Change, Evidence

_SPEAKERS = {"user": "User", "assistant": "Agent", "tool": "Tool"}
_BRIEF, _LONGEST = 130, 6000  # characters
_BRIEF_LINES = 3


def turns_around(review: Review, change: Change, evidence: Evidence) -> list[dict[str, Any]]:
    """Empty if the session is not recorded."""
    user = review.caller.user
    store = review.store.as_user(user) if user else review.store
    hits = store.turns_around(change, evidence, before=2, after=1)
    place = next((at for at, hit in enumerate(hits) if hit.score), 0)
    return [
        turn(
            hit.role or "", _text(hit), evidence.quote if hit.score else None, at < place, hit.name
        )
        for at, hit in enumerate(hits)
        if hit.text.strip()
    ]


def turn(
    role: str, text: str, quote: str | None, is_before: bool, name: str | None = None
) -> dict[str, Any]:
    """`parts` is the text alone, or what is before the quote, the quote, and what is after it."""
    text = re.sub(r"\n\s*\n", "\n", text.strip().replace("\r\n", "\n"))
    pattern = r"\s+".join(map(re.escape, (quote or "").split()))
    if found := pattern and re.search(pattern, text):
        parts = [text[: found.start()], found[0], text[found.end() :]]
    else:
        parts = [text]
    run_on = [re.sub(r"\s+", " ", each) for each in parts]
    brief = _shortened(run_on, _BRIEF, is_before)
    is_short = brief == run_on and text.count("\n") < _BRIEF_LINES
    return {
        "speaker": _SPEAKERS.get(role, role) + (f" ({name})" if name else ""),
        "role": role,
        "is_quoted": quote is not None,
        "parts": _shortened(parts, _LONGEST, is_before),
        "brief": None if is_short else brief,
    }


def _text(hit: Hit) -> str:
    """A command is recorded as a tool's arguments, which are hard to read."""
    call = None if hit.score else tool_call(Turn(hit.id, hit.role or "", hit.text))
    return f"$ {call.command}" if call and call.command else hit.text


def _shortened(parts: list[str], most: int, is_before: bool) -> list[str]:
    """What is nearest to the quote stays, and the quote itself is never cut."""
    if len(parts) == 1:
        return [_end(parts[0], most) if is_before else _start(parts[0], most)]
    return [_end(parts[0], most), parts[1], _start(parts[2], most)]


def _start(text: str, most: int) -> str:
    return text if len(text) <= most * 1.2 else re.sub(r"\s\S{0,20}\Z", "", text[:most]) + " …"


def _end(text: str, most: int) -> str:
    return text if len(text) <= most * 1.2 else "… " + re.sub(r"\A\S{0,20}\s", "", text[-most:])
