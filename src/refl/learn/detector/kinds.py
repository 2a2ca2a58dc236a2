"""What kind of entry a user's statement makes, and how much it matters."""

import re
from datetime import date

from refl.learn.detector.expiry import last_day
from refl.learn.detector.relative_dates import with_dates
from refl.learn.detector.vocabulary import VERB, any_of
from refl.store.entry import Entry

_ABOUT_THE_USER = re.compile(
    r"(?i)(?:^|[.,;] |\b(?:because|since|as) )(?:i(?:'?m|'?ve|'d)?\b(?! (?:told|said|asked|want you"
    r"|need you|keep|mean))|my\b)|\b(?:call|address|give|show|tell|send|book|for) me\b|\bmy \w+"
)
_ABOUT_ANSWERS = re.compile(
    r"(?i)\b(?:your )?(?:answers?|repl(?:y|ies)|respond|explanations?|apolog\w+|bullets?)\b"
    r"(?! (?:to )?(?:customer|client|ticket|with (?:a )?\d))"
)
_OBLIGES = any_of(
    r"always never must should\w* don'?t do_not ha(?:ve|s)_to needs?_to instead go(?:es)?_through"
)
_IS_A_RULE = re.compile(
    rf"(?i)(?:^|[.,;:] |\b(?:so|and) )(?:{VERB}|no|not|when\w*|before|after|if|only|prefer)\b"
    rf"|\b{_OBLIGES}\b"
)
_FIRM = re.compile(r"(?i)\b(?:always|never|must|ever)\b")
_HIGH_STAKES = re.compile(
    r"(?i)\b(?:prod(?:uction)?|secrets?|credentials?|passwords?|allerg\w+|legal|security|pii"
    r"|force.push\w*|payments?|data loss)\b"
)


def entry_for(text: str, said_on: date, corrects: bool, type: str | None = None) -> Entry:
    if type is None and (_ABOUT_THE_USER.search(text) or _ABOUT_ANSWERS.search(text)):
        type = "profile"
    type = type or ("playbook" if corrects or _IS_A_RULE.search(text) else "fact")
    importance = 3 + bool(corrects or _FIRM.search(text)) + bool(_HIGH_STAKES.search(text))
    expires = last_day(text, said_on)
    text = with_dates(text, said_on)
    return Entry(
        text, type, str(said_on), expires=str(expires) if expires else None, importance=importance
    )
