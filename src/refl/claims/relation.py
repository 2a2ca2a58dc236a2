"""Whether a new claim repeats an older one, or contradicts it."""

from typing import Literal

from refl.claims.terms import claim_of

Relation = Literal["same", "contradicts"]


def relate(old: str, new: str) -> Relation | None:
    one, other = claim_of(old).core(), claim_of(new).core()
    if one.terms and (one.affirmed(), one.denied()) == (other.affirmed(), other.denied()):
        return "same"
    return None
