"""A wallet's seed phrase: twelve or more short words that make no sentence."""

from collections.abc import Iterator

from refl.secrets.clues import Clues, Searched, pattern
from refl.secrets.found import Secret

_CLUES = Clues(
    r"mnemonic phrase wallet metamask bip39 recovery~ backup~words seed~words seed: seed="
)
_REACH = 400  # characters
_GRAMMAR = r"(?:the|and|for|with|are|was|you|your|from|not|but|has|words|seed|phrase)\b"
_WORD = rf"(?!{_GRAMMAR})[a-z]{{3,8}}+\b"
_OPENING = r"(?:(?<=[\n\"'`=])|(?<=[:=.] )|(?<=is )|(?<=  ))"
_PHRASE = rf"{_OPENING}{_WORD}(?:,?\s{{1,4}}(?:\d\d?[.)] )?{_WORD}){{11,25}}"


def find(searched: Searched) -> Iterator[Secret]:
    text, done = searched.text, 0
    for at in searched.places(_CLUES):
        end = at + _REACH
        if end - done < _REACH // 4:  # the stretch has just been read
            continue
        done = end
        if match := pattern(_PHRASE).search(text, at + 1, end):
            whole = pattern(_PHRASE).match(text, match.start()) or match
            yield Secret(*whole.span())
