"""A user's own model program may still answer as the first window prompt asked."""

from typing import Any

from refl.store import playbook

_PARTS = ("when", "do", "avoid", "why")


def in_todays_shape(reply: Any) -> Any:
    """The reply is not yet validated, so whatever is odd in it is left as it is."""
    if not isinstance(reply, dict) or not isinstance(lessons := reply.get("lessons"), list):
        return reply
    return reply | {"lessons": [_lesson(e) if isinstance(e, dict) else e for e in lessons]}


def _lesson(claim: dict[str, Any]) -> dict[str, Any]:
    parts = {name: claim[name] for name in _PARTS if isinstance(claim.get(name), str)}
    lesson = {"confidence": "high"} | {k: v for k, v in claim.items() if k not in parts}
    if parts.get("do") or parts.get("avoid"):
        lesson["text"] = playbook.as_sentence(playbook.compose(**parts))
    return lesson
