"""Tidying a user's sentence into a lesson. Words are removed or reordered, never invented."""

import re
from collections.abc import Iterable
from functools import lru_cache

from refl.claims.words import GRAMMAR, LIGHT, RIVALS, is_common, stem
from refl.learn.detector.vocabulary import (
    ASKING,
    FROM_NOW_ON,
    OPENING,
    QUOTED,
    REMEMBER,
    SWEARING,
    TOLD_YOU,
)

_A_LABEL = r"(?:(?:new|another|important|standing|house|team) )+(?:rules?|orders?|convention)"
_REWRITES = [
    (re.compile(pattern, re.I), replacement)
    for pattern, replacement in (
        (rf"^(?:per [\w ]{{1,30}}|{_A_LABEL}): (?=\S)", ""),
        (rf"^{TOLD_YOU}[\s,:?]*not to\b", "Do not"),
        (rf"^{TOLD_YOU}[\s,:?]*(?:(?:to|that)\b)?", ""),
        (r"^you (?:always forget|keep forgetting) to\b", "Always"),
        (rf"^(?:{FROM_NOW_ON}|{REMEMBER})\b[\s,:]*|[\s,]*\b{FROM_NOW_ON}(?=[,.!?]|$)", ""),
        (rf"(?:^|(?<=, )){ASKING} ", ""),
        (r"^(?:stop|quit) (\w+ing)\b", r"Avoid \1"),
        (r"[\s,]*(?<!say )\b(?:please|pls|plz|ok\?|okay\?|(?<=, )thanks)(?=[,.!?]|$)", ""),
        (r"(?<=[,:] )please ", ""),
        (r"\b(do|does|ca|is|wo|should)nt\b", r"\1n't"),
        (r"(?<!\S)i(m|ve)\b(?= \w)", r"I'\1"),
        (
            r"(?<!\S)i(?='| [a-z]{2,}\b(?<! in)(?<! to)(?<! as)(?<! is)(?<! and)(?<! for)(?<! or))",
            "I",
        ),
    )
]
_SWEARING = re.compile(
    rf"(?i)(?:\b(?:the (?:fuck|hell)|for (?:fuck|god|christ)'?s? sake)\b"
    rf"|(?:, you )?(?:{SWEARING} ?)+)"
)
# Without its swear word, "…, the rest is crap" would end in "is".
_SWORN_AT = re.compile(rf"(?i), [^,]+ (?:is|are) (?:{SWEARING} ?)+[.!]*$")
_NAMES_WORDS = re.compile(r"(?i)\b(?:say(?:ing)?|words?|swear\w*) ")
# Emphasis, unless its neighbour is in capitals too, as in SQL.
_SHOUTED = re.compile(
    r"(?<![A-Z] )\b(?:NEVER|ALWAYS|NOT|MUST|ONLY|DON'T|NO|ALL|STOP)\b(?! [A-Z]{2})"
)
_CLOSING_MARKS = re.compile(r"(?:(?<=\S)[.!?]+|[,;:]+(?: [.!?]+)?| \.{2,})$")


@lru_cache(maxsize=2048)
def lesson(sentence: str, joined: bool = False) -> str:
    """One tidy sentence, or nothing if only noise was there."""
    # Quoted text and code are set aside, so that no rewrite can touch them.
    literals = QUOTED.findall(sentence)
    text = QUOTED.sub(lambda match: f"`{literals.index(match[0])}`", sentence)
    text = re.sub(r"\*\*(\w[^*]*)\*\*", r"\1", text.replace("\u2019", "'"))
    text = text.lower() if text.isupper() else _SHOUTED.sub(lambda match: match[0].lower(), text)
    text = _SWORN_AT.sub("", text)
    # After "say" or "the word", a swear word is what the rule is about.
    named = _NAMES_WORDS.search(text)
    cut = named.end() if named else len(text)
    text = _SWEARING.sub("", text[:cut]) + text[cut:]
    contrast = re.match(r"(?i)but ", text)  # turns what follows into an exception
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, OPENING.sub("", " ".join(text.split())))
    text = re.sub(r"\s+([,;])", r"\1", OPENING.sub("", text.strip()))
    text = f"But {text}" if contrast and joined else text
    text = _CLOSING_MARKS.sub("", text.lstrip(",;: ")).rstrip(", ")
    if not re.search(r"\w", text):
        return ""
    opener = re.match(r"[a-z]+(?=[ ,'])", text)
    if opener and _is_plain_word(opener[0]):  # `npm` and `setTheme` keep their spelling
        text = text[0].upper() + text[1:]
    if literals:  # only their own numbers, since a stray backtick can enclose another
        numbers = "|".join(map(str, range(len(literals))))
        text = re.sub(rf"`({numbers})`", lambda match: literals[int(match[1])], text)
    return text if text.endswith(" .") else f"{text}."


def _is_plain_word(word: str) -> bool:
    return word in GRAMMAR | LIGHT or word == "no" or (is_common(word) and stem(word) not in RIVALS)


class Speller:
    """Mends swapped letters, using the assistant's words in the same session as the dictionary."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._said = " ".join(texts).lower()

    def mend(self, text: str) -> str:
        parts = QUOTED.split(text)
        parts[::2] = [
            re.sub(r"(?<!\S)[a-z]{6,}(?=[.,]?(?: |$))", self._word, part) for part in parts[::2]
        ]
        return "".join(parts)

    def _word(self, match: re.Match[str]) -> str:
        word = match[0]
        if is_common(word) or word in self._said:
            return word
        swaps = (word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 1))
        return next((swap for swap in swaps if self._said.count(swap) >= 3), word)
