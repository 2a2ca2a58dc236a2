"""Ways of working that the user had to ask for more than once in a session."""

import re

from refl.learn.cues import is_ruled_out, normalise
from refl.learn.vocabulary import VERB

_MANNER = (
    r"in full|in (?:its|their) entirety|completely|end to end|one at a time|step by step|verbatim"
    r"|before (?:you )?(?:commit|push|merg|deploy|edit|answer)\w*|without asking"
)
_REQUEST = re.compile(
    rf"(?:^|[,;] |\b(?:and|then|please) )({VERB}) ((?:[^\s,]+ ){{1,4}}?)({_MANNER})\b"
)
_FILE = re.compile(r"\w\.[a-z]{1,5}\b|\bfiles?\b")


def habit(sentence: str) -> str | None:
    """A request reduced to what would recur: "read a.py in full" gives "Read files in full."."""
    plain = normalise(sentence)
    match = _REQUEST.search(plain)
    if not match or is_ruled_out(sentence):
        return None
    verb, thing, manner = match[1], match[2].strip(), match[3]
    pronoun = thing in ("it", "them", "this", "that")
    if _FILE.search(plain[: match.start(2)] if pronoun else thing):
        thing = "files"
    elif pronoun or "`" in thing:
        return None
    return f"{verb.capitalize()} {thing} {manner}."
