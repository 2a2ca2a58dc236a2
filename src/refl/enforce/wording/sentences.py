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
_BULLET = re.compile(r"^(?:[-*•#>]+|\d+[.)]) ")
_END = re.compile(r"(?<=[^ .]\.)(?<!\be\.g\.)(?<!\bi\.e\.) |(?<=\?) |(?<=!) (?=[A-Z])")
_CLOSING = re.compile(r"(?<=[^ .])\.$|(?<=[^ !])!+$|(?<= \.)\.$")

# Turns of phrase that span what would otherwise be two clauses.
_PLAINER = (
    (r"^(?:always )?first,? (run .+?)[,;]? (?:and )?(?:only )?then (.+)", r"\1 before \2"),
    (r"^(?:always )?(run .+?) first[,;]? (?:and )?(?:only )?then (.+)", r"\1 before \2"),
    (r"^always (run .+?)[,;]? (?:and )?(?:only )?then (.+)", r"\1 before \2"),
    (
        r" after (?:making |any |your |each |every )*(?:changes?|edits?),? (?:and )?before ",
        " before ",
    ),
    (r"\b(never|not|n't),? ever,? ", r"\1 "),
)


def sentences_of(text: str) -> Iterator[str]:
    """Without their closing marks. Questions are left out."""
    text = playbook.as_sentence(encodable(text).strip()).translate(_TYPOGRAPHY)
    text = _QUOTED.sub(lambda quoted: sealed(quoted[quoted.lastindex or 0]), text)
    text = _TAG_QUESTION.sub(".", text)
    for line in _EMPHASIS.sub(r"\1", text).splitlines():
        for sentence in _END.split(_BULLET.sub("", " ".join(line.split()))):
            if len(sentence) > _LONGEST:
                yield _TOO_LONG
            elif sentence and not sentence.endswith("?"):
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
