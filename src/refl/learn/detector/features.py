"""What the classifier sees of a sentence. Changing this means training it again: `make train`."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise

from refl.claims.words import stem
from refl.learn.detector import cues
from refl.learn.detector.vocabulary import VERB

Group = tuple[frozenset[str], float]  # features, and the value that each of them has

_FLAG, _NEIGHBOUR = 0.25, 0.5  # their values, beside 1 for all of a sentence's own words
_TOKEN = re.compile(r"`x`|[\w#@~/-]+(?:[.:/][\w/-]+)*|[,:;?!]")
_CLAUSE_END = re.compile(r"[,;:] | - | (?:and|but|so|also|then) ")
_WRITTEN_UP = re.compile(r"\*\*|—|→|^#+ ", re.M)  # people seldom type these, and models often do
_MARKS = {
    "question": re.compile(r"\?$"),
    "shouts": re.compile(r"\b(?:NOT?|NEVER|MUST|ALWAYS|ONLY|ALL|SURE|DO)\b"),
    "list item": re.compile(r"^[-*•\d]"),
    "written up": _WRITTEN_UP,
}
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
_KINDS = {
    "NUMBER": r"[#v]?\d.*|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|thirty",
    "CODE": r".*[`_./:\d].*|--.*",
    "DAYS": r"(?:mon|tues|wednes|thurs|fri|satur|sun|week)days|weekends|mornings|evenings",
    "DAY": r"\w+day|tomorrow|tonight|morning|afternoon|earlier|later|ago",
    "VERB": VERB,
    "ING": r"...+ing",
    "ED": r"...+ed",
    "LY": r"...+ly",
    "S": r"..+[^su]s",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))
# A few hundred lessons cannot teach each word's weight, so these share one as well.
_TOPICS = {
    "git": """commit push branch merge pr prs pull rebase stash squash main master tag draft
        changeset changelog release publish version worktree author git gh""",
    "checks": """test tdd mock coverage lint linter format formatter verify validate check review
        reviewer ci e2e typecheck warning fixture""",
    "records": """doc documentation readme comment document plan spec memory claude.md agents.md
        rule convention standard practice pattern guideline workflow process policy principle""",
    "agent": """agent subagent skill tool mcp ask guess assume hallucinate yourself permission
        approval confirm session""",
    "code": """type class import file name variable helper function method module dependency library
        package directory folder fallback workaround hack compatibility legacy duplicate hardcode
        inline cast enum constant""",
    "screen": """button page screen click modal dialog color icon sidebar tab panel menu display
        show layout header row column card font image animation scroll hover view user dropdown
        padding ui text label""",
    "fault": "error bug fail broken crash issue problem wrong work happen seem look still see get",
    "denial": "dont not no never avoid stop without shouldnt cant doesnt nothing",
    "duty": "must should need have supposed ensure sure required remember forget mind important",
    "every": "always every each all any whenever ever everything anything only everywhere future",
    "taste": "prefer like want hate rather love care dislike",
    "order": "before after when until first then once unless if while",
    "pointing": "this that it these those here there now yet them",
    "doubt": "maybe think perhaps might wonder guess probably could would possibly",
}
_TOPIC_OF = {stem(word): topic for topic, words in _TOPICS.items() for word in words.split()}


def of_words(sentences: Sequence[str], index: int) -> list[Group]:
    """One sentence's own, and its neighbours' words."""
    beside = (sentences[n] for n in (index - 1, index + 1) if 0 <= n < len(sentences))
    around = frozenset(f"<{word}" for sentence in beside for word in _words(sentence))
    return [*_own(sentences[index]), _scaled(around, _NEIGHBOUR)]


def of_turn(text: str, sentences: int, opens_session: bool) -> Group:
    """A long or opening turn is mostly a task, whatever its words."""
    found = {
        f"!turn length {min(len(text).bit_length(), 12)}",
        f"!turn sentences {min(sentences.bit_length(), 5)}",
    }
    if opens_session:
        found.add("!turn opens")
    if _WRITTEN_UP.search(text):
        found.add("!turn written up")
    return frozenset(found), _FLAG


@lru_cache(maxsize=256)
def _own(sentence: str) -> tuple[Group, Group]:
    words = _words(sentence)
    stems, kinds, topics = zip(*map(_about, words), strict=True) if words else ((), (), ())
    present = sorted(set(filter(None, topics)))
    outline = ["^", *(topic or kind for topic, kind in zip(topics, kinds, strict=True))]
    found = {
        *words,
        *stems,
        *map(" ".join, pairwise(["^", *words, "$"])),
        *_shapes(["^", *kinds, "$"]),
        *(f"~{a} {b}" for a, b in pairwise(outline)),
        *(f"&{a} {b}" for a, b in combinations(present, 2)),
        *_clause_openings(sentence),
    }
    signs = ["ruled out"] if cues.is_ruled_out(sentence) else cues.reasons(sentence) or ["none"]
    flags = {
        *(f"topic {topic}" for topic in present),
        *(f"cue {name}" for name in signs),
        *(f"mark {name}" for name, mark in _MARKS.items() if mark.search(sentence)),
        f"length {min(len(words), 40) // 5}",
    }
    return _scaled(frozenset(found), 1), (frozenset(f"!{flag}" for flag in flags), _FLAG)


def _scaled(features: frozenset[str], length: float) -> Group:
    return features, length / math.sqrt(len(features) or 1)


def _shapes(kinds: list[str]) -> Iterator[str]:
    for size in (1, 2, 3):
        yield from ("=" + " ".join(kinds[n : n + size]) for n in range(len(kinds) - size + 1))


def _clause_openings(sentence: str) -> Iterator[str]:
    for clause in _CLAUSE_END.split(cues.normalise(sentence).replace("'", "")):
        if words := _TOKEN.findall(clause)[:3]:
            kinds = [_about(word)[1] for word in words]
            yield from (f"@{words[0]}", "@" + " ".join(kinds[:2]), "@" + " ".join(kinds))


@lru_cache(maxsize=256)
def _words(sentence: str) -> list[str]:
    return _TOKEN.findall(cues.normalise(sentence).replace("'", ""))


@lru_cache(maxsize=20_000)
def _about(word: str) -> tuple[str, str, str | None]:
    """Its stem, its kind and its topic."""
    if word in _FUNCTION_WORDS:
        kind = word
    else:
        kind = str(match.lastgroup) if (match := _KIND.fullmatch(word)) else "WORD"
    return f"{stem(word)}*", kind, _TOPIC_OF.get(stem(word))
