"""A lesson as sentences, with quoted code sealed so that no grammar can look inside it."""

import re
from collections.abc import Iterator

from refl.store import playbook
from refl.text import encodable

_LONGEST = 500  # characters in a sentence, which bounds the work on each
_TOO_LONG = "unless too long to read"  # it may have held an exception

_PRIVATE = 0xF0000  # a plane of characters that are neither letters, spaces nor punctuation
_SEAL = {code: _PRIVATE + code for code in range(128)}
_UNSEAL = {sealed: code for code, sealed in _SEAL.items()}
_QUOTED = re.compile(
    r"`([^`\n]{1,200})`|(?<![\w=(])\"([^\"\n]{1,80})\"(?!\w)|(?<![\w=(])'([^'\n]{1,80})'(?!\w)"
)
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2013", "''\"\"\u2014")
_EMPHASIS = re.compile(r"(?<![\w/*])\*\*(\w[^*\n]{0,200})\*\*(?![\w/])")
_TAG_QUESTION = re.compile(r"(?i), (?:ok|okay|please|right|got it|understood)\?")
_REQUEST = re.compile(r"(?i)(?:can|could|would|will) (?:you|we) (?:please |pls )?(.+?)\?+")
_BULLET = re.compile(
    r"^(?:(?:[-*•#>]+|\d+[.)]|\[[ x]\]) |[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff] ?)+"
)
_END = re.compile(
    r"(?<=[^ .]\.)(?<!\be\.g\.)(?<!\bi\.e\.) |(?<=\?) |(?<=!) (?=[A-Z])|(?<=[\w!]!!) "
)
_CLOSING = re.compile(r"(?<=[^ .])\.$|(?<=[^ !])!+$|(?<= \.)\.$")

_AGAINST = r"(?:instead of|rather than|over|(?<!do )not(?! even))"
# Turns of phrase that span what would otherwise be two clauses.
_PLAINER = (
    (r"^(?:forbidden|banned|prohibited|not allowed)(?: \w+)?: ", "never "),
    (r"^(never|avoid|don'?t|do not)( use| run| edit| modify| touch)?: ", r"\1\2 "),
    (r"^no (?=[^;:]+\bn?or [^,;:]+ (?:is|are) (?:required|needed|necessary))", "it needs no "),
    (r"^(?:if|when) you(?:'re| are) (?:about|ready) to ", "before you "),
    (
        r"^(\S+) (?:is|are) (?:fine|ok|okay) (in .+?),? but (?:never|not) (in .+)",
        r"no \1 \3 except \2",
    ),
    (r"\bin (?:this|our) (?!whole|entire)(\w+) (?:code ?base|project|repo)$", r"in \1 code"),
    (r"(never|not|n't) let (.+) (?:get|be) committed\b", r"\1 commit \2"),
    (r"(never|not|n't) (?:commit|write|ship) code (?:containing|that uses) ", r"\1 write "),
    (r"(never|not|n't) go (?:around )?(\w+ing) ", r"\1 \2 "),
    (r"^pre-(commit|push)(?: checks?| checklist)?: ", r"before you \1: "),
    (
        r"^(?:nothing|no files?) (\w+ \S+) (?:should|may|must|can) (?:ever )?be ",
        r"anything \1 must not be ",
    ),
    (r"^(?:always )?first,? (run .+?)[,;]? (?:and )?(?:only )?then (.+)", r"\1 before \2"),
    (r"^(?:always )?(.+?) first[,;]? (?:and )?(?:only )?then (.+)", r"\1 before \2"),
    (r"^always (run .+?)[,;]? (?:and )?(?:only )?then (.+)", r"\1 before \2"),
    (r"^(run .+?)[,;]? (?:and )?then (.+), (?:never|not) the other way.*", r"\1 before \2"),
    (
        r"^(?:(?:every|each|any) time|whenever) (you .+?),? "
        r"((?:always )?run .+) (?:first|beforehand)$",
        r"\2 before \1",
    ),
    (r"^(\S+) (?:always|must|should)(?: always)? (?:come|go)e?s? before ", r"run \1 before "),
    (r"^(\S+) (?:must|should)(?: always)? (?:follow|come after) (\S+)$", r"run \2 before \1"),
    (r"\b(?:leave|keep) (.+) (?:exactly )?as (?:it is|they are)\b", r"leave \1 untouched"),
    (r",? (?:either |whether |neither )?locally n?or (?:on|through|via) (?:github|gitlab)\b", ""),
    (
        r" after (?:making |any |your |each |every )*(?:changes?|edits?),? (?:and )?before ",
        " before ",
    ),
    (r"^(.*\b(?:avoid|never|not|n't)\b.+?),? in favou?r of ", r"\1; use "),
    (r"(never|not|n't)(?:,? ever,?|, under any circumstances?,| bother) ", r"\1 "),
    (r"\b(we|i) (?:actually|really|just|now|simply|basically) ", r"\1 "),
    (r"^(?:the )?user (?=prefers|wants|does ?n|never)", "the user "),
    (r"(not|never|n't) be (\w+ing) ", r"\1 \2 "),
    (r"\b(?:in lieu of|in preference to|as opposed to|in place of) ", "instead of "),
    # In "A instead of B and C instead of D", C is recommended.
    (rf"\b({_AGAINST} \S+?(?: \S+?)??)(?:,? and|,) (?=(?:\S+ ){{1,2}}{_AGAINST} )", r"\1; use "),
    (r"(before|until) (?:an?|any|the) (pr|pull request) is \w+ed\b", r"\1 opening a \2"),
)


def sentences_of(text: str) -> Iterator[str]:
    """Without their closing marks. A question keeps its own, unless it is a polite request."""
    text = playbook.as_sentence(encodable(text).strip()).translate(_TYPOGRAPHY)
    text = _QUOTED.sub(lambda quoted: sealed(quoted[quoted.lastindex or 0]), text)
    text = _TAG_QUESTION.sub(".", text)
    for line in _EMPHASIS.sub(r"\1", text).splitlines():
        for sentence in _END.split(_BULLET.sub("", " ".join(line.split()))):
            if len(sentence) > _LONGEST:
                yield _TOO_LONG
            elif request := _REQUEST.fullmatch(sentence):
                yield _plainer(re.sub(r"(?i)^not ", "do not ", request[1]))
            elif sentence:
                yield _plainer(_CLOSING.sub("", sentence))


def _plainer(sentence: str) -> str:
    for pattern, plainer in _PLAINER:
        sentence = re.sub(pattern, plainer, sentence, flags=re.I)
    return sentence


def sealed(code: str) -> str:
    return code.strip().translate(_SEAL)


def plain(text: str) -> str:
    return text.translate(_UNSEAL)


def is_quoted(word: str) -> bool:
    return bool(word) and ord(word[0]) in _UNSEAL
