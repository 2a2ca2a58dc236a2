"""Whether the person's own prompt asks for the very thing that a rule stops."""

import re

from refl.enforce.calls import Breach
from refl.enforce.rule import Rule


def is_asked_for(rule: Rule, breach: Breach, prompt: str) -> bool:
    words = re.findall(r"\w+", (breach.path or breach.what).lower())[:2]
    for clause in re.split(r"[.;!\n]\s", prompt[:20_000].lower()):
        said = re.findall(r"[\w']+", clause)
        if words and words[-1] in said and {"not", "never", "don't", "no"}.isdisjoint(said):
            return True
    return False
