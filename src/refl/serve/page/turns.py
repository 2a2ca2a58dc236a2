"""A quote among the turns around it."""

import re
from typing import Any

from refl.serve.reviewers import Review
from refl.store.change import Change, Evidence

_SPEAKERS = {"user": "User", "assistant": "Agent", "tool": "Tool"}
_BRIEF, _LONGEST = 200, 6000  # characters


def turns_around(review: Review, change: Change, evidence: Evidence) -> list[dict[str, Any]]:
    """Empty if the session is not recorded."""
    user = review.caller.user
    store = review.store.as_user(user) if user else review.store
    hits = store.turns_around(change, evidence, before=2, after=1)
    place = next((at for at, hit in enumerate(hits) if hit.score), 0)
    return [
        turn(hit.role or "", hit.text, evidence.quote if hit.score else None, at < place, hit.name)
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
    whole, brief = (_shortened(parts, most, is_before) for most in (_LONGEST, _BRIEF))
    return {
        "speaker": _SPEAKERS.get(role, role) + (f" ({name})" if name else ""),
        "role": role,
        "is_quoted": quote is not None,
        "parts": whole,
        "brief": brief if brief != whole else None,
    }


def _shortened(parts: list[str], most: int, is_before: bool) -> list[str]:
    """What is nearest to the quote stays, and the quote itself is never cut."""
    if len(parts) == 1:
        return [_end(parts[0], most) if is_before else _start(parts[0], most)]
    return [_end(parts[0], most), parts[1], _start(parts[2], most)]


def _start(text: str, most: int) -> str:
    return text if len(text) <= most * 1.2 else re.sub(r"\s\S{0,20}\Z", "", text[:most]) + " …"


def _end(text: str, most: int) -> str:
    return text if len(text) <= most * 1.2 else "… " + re.sub(r"\A\S{0,20}\s", "", text[-most:])
