"""Where a sentence falls apart."""

import re

from refl.enforce.wording import commands
from refl.enforce.wording.english import PRONOUNS
from refl.enforce.wording.sentences import is_quoted

# After these, "not" and "never" belong to the same clause.
_AUXILIARIES = """do does did is are was must should shall may can will would to we you i if and or
    but please remember agent agents it's that's you're they're even just also have has"""
_NO_AUXILIARY = "".join(rf"(?<!\b{word})" for word in _AUXILIARIES.split())

# Between two clauses. Its one group is the comma, which may only part a list.
BREAK = re.compile(
    r"(?i)(,) | (?=(?:because|since|so|otherwise|but|instead of|rather than|unless"
    r"|(?<!bare )except|other than|apart from|even (?:if|when|for|in|on)|not even|which"
    r"|(?:as|or|and) (?:it|they|that|this|you|we|else)(?:'\w+)?"
    r"|and (?:must(?:n'?t)?|should(?:n'?t)?|never|don'?t|do not|not|no|use|always|avoid|stop))\b)"
    rf"|{_NO_AUXILIARY} (?=(?:not|never) (?!be\b|to\b))"
)
_STRONG_MARK = re.compile(
    rf"(?i); | ?\u2014 ?| - |(?<=:) | -- (?=(?:{PRONOUNS}|use|run|always|never)\b)"
)
_ASIDE = re.compile(r" \(((?:[^()]|\([^()]*\))+)\)")
_FOR_EXAMPLE = r"(?:e\.g\.?|i\.e\.?|eg|like|such as|including|namely),?"
_EXAMPLES = re.compile(rf"(?i),? (?<!\bi )(?<!\bwe )(?<!n't )(?<!not ){_FOR_EXAMPLE} ")


def cut_at_strong_marks(sentence: str) -> list[str]:
    """Examples come to follow the word "namely", and other asides go to the end."""
    asides: list[str] = []

    def set_aside(aside: re.Match[str]) -> str:
        listed = re.sub(rf"(?i)^{_FOR_EXAMPLE} |,? etc\.?$", "", aside[1])
        items = re.split(r",? (?:and|or) |, | / ", listed)
        if all(map(_is_a_name, items)):
            return f" namely {' or '.join(items)}"
        asides.append(aside[1])
        return ""

    sentence = _EXAMPLES.sub(" namely ", _ASIDE.sub(set_aside, sentence))
    return [part for part in (*_STRONG_MARK.split(sentence), *asides) if part]


def _is_a_name(item: str) -> bool:
    if " " in item:
        return bool(item.strip() and commands.typed(item.split()))
    return is_quoted(item) or not item.isalpha()
