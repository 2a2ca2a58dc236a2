"""What the classifier sees of a sentence. Changing this means training it again: `make train`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from refl.learn.detector import cues
from refl.learn.detector.vocabulary import VERB

_TOKEN = re.compile(r"`x`|[\w#@~/-]+(?:[.:/][\w/-]+)*|[,:;?!]")
# These stay themselves in a sentence's shape; every other word becomes its kind.
_FUNCTION_WORDS = frozenset(
    """a about actually after again all already also always an and any anything are arent as at be
    because been before but by can cant could did didnt do does doesnt dont each ever every
    everything first for from get gets go goes had has have he her here his how i id if ill im in
    instead into is isnt it its ive just keep let lets like looks may me mean meant more must my
    need needs never next no not nothing now of off on once one only or other our out over per
    please prefer rather same she should shouldnt so still stop than that thats the their them then
    there theres these they this those time to too until up us use uses want was wasnt we were weve
    what when whenever where which while why will with without wont would you your youre , : ; ? !
    """.split()  # noqa: SIM905
)
_KINDS = [
    (kind, re.compile(pattern))
    for kind, pattern in {
        "NUMBER": r"[#v]?\d.*|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|thirty",
        "CODE": r".*[`_./:\d].*|--.*",
        "DAYS": r"(?:mon|tues|wednes|thurs|fri|satur|sun|week)days|weekends|mornings|evenings",
        "DAY": r"\w+day|tomorrow|tonight|morning|afternoon|earlier|later|ago",
        "VERB": VERB,
        "ING": r"...+ing",
        "ED": r"...+ed",
        "LY": r"...+ly",
        "S": r"..+[^su]s",
    }.items()
]


def features(sentences: Sequence[str], index: int) -> set[str]:
    """Those of one sentence of a turn, with a little of its neighbours."""
    found = set(_own(sentences[index]))
    for side, place in (("<", index - 1), (">", index + 1)):
        if 0 <= place < len(sentences):
            words = _words(sentences[place])
            found |= {f"{side}{word}" for word in words if word in _FUNCTION_WORDS}
            found |= {f"{side}{cue}" for cue in _own(sentences[place]) if cue.startswith("cue ")}
    found.add(f"place {min(index, 2)} of {min(len(sentences), 4)}")
    return found


@lru_cache(maxsize=2048)
def _words(sentence: str) -> list[str]:
    return _TOKEN.findall(cues.normalise(sentence).replace("'", ""))


@lru_cache(maxsize=2048)
def _own(sentence: str) -> frozenset[str]:
    words = _words(sentence)
    shape = ["^", *map(_kind, words), "$"]
    found = {*words, *map(" ".join, pairwise(["^", *words, "$"]))}
    found |= {f"{word[:5]}*" for word in words if len(word) > 4}
    for size in (1, 2, 3, 4):
        found |= {"=" + " ".join(shape[n : n + size]) for n in range(len(shape) - size + 1)}
    found |= {f"cue {name}" for name in cues.signs(sentence)}
    found.add(f"length {min(len(words), 24) // 3}")
    return frozenset(found)


@lru_cache(maxsize=20_000)
def _kind(word: str) -> str:
    if word in _FUNCTION_WORDS:
        return word
    return next((kind for kind, pattern in _KINDS if pattern.fullmatch(word)), "WORD")
