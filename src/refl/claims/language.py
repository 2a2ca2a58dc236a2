"""Whether a text is English, which is the only language that refl's word lists know."""

import re
import unicodedata

from refl.claims.words import GRAMMAR

# The commonest words of the languages that share its alphabet, less those that English has too.
_FOREIGN = frozenset(
    """el la los las una unos del que por para con pero como cuando siempre nunca este esta esto eso
    hay usa usar debe debes hacer en de se lo su sus es al y uma um nao não sempre com dos das em
    isso mais seu sua ao na nos le les des du une est et pas pour dans avec sur ne qui ce cette tu
    il vous nous toujours jamais au aux der die dem den ein eine einen und ist nicht mit für auf
    zu wir ich bitte immer nie niemals bei von im kein keine di che non gli della nel mai sono
    questo het een niet altijd nooit voor van och att inte det og ikke się nie jest zawsze nigdy bir
    ve bu için yang dan tidak untuk selalu jangan ini""".split()  # noqa: SIM905
)
_ENGLISH = GRAMMAR | {"not", "never", "use", "don", "make", "need", "want", "before", "after"}
_CODE = re.compile(r"`[^`]*`|\"[^\"]*\"|\S*[/_@\\]\S*")
_WORD = re.compile(r"(?<![\w.-])[^\W\d_]+(?![\w-]|\.\w)")
_LAST_LATIN_LETTER = "\u024f"


def is_english(text: str) -> bool:
    """A text with no sign either way, such as "pnpm only", counts as English."""
    opening = unicodedata.normalize("NFC", text[:2000])  # macOS can store an accent apart
    words = _WORD.findall(_CODE.sub(" ", opening).lower())
    english = sum(word in _ENGLISH for word in words)
    return sum(map(_foreignness, words)) <= english / 2


def _foreignness(word: str) -> float:
    if word.isascii():
        return word in _FOREIGN
    # Some scripts put no spaces between words, so a long run counts as several.
    return 1 + sum(letter > _LAST_LATIN_LETTER for letter in word) // 4
