"""What a user's turn says about the agent's last answer."""

import re
from typing import Literal

from refl.learn.detector.vocabulary import TOLD_YOU, any_of

Verdict = Literal["satisfied", "corrects", "repeats", "gives up"]

_GIVES_UP = any_of(
    r"""i_give_up forget_it i'?ll_(?:just_)?do_it_myself (?:this|that)_is_(?:useless|hopeless)"""
)
_CORRECTS = (
    r"^\W*(?:\w+,? )?(?:no+(?=[,.!:]| (?:no|this|that|we|i|you|use|it|the|not|don'?t)\b)"
    r"(?![,.]? ?(?:thanks|thank you|not (?:right )?now|not yet|that'?s (?:all|it|fine)))"
    r"|nope|wrong|ugh+|argh+|wait[,.!]|stop\b|too (?:long|short|wordy|formal))|\b"
    + any_of(
        r"""(?:that'?s|that_is|this_is|it'?s|still)_(?:wrong|incorrect|broken|not_(?:it|right|what))
        (?:did|does|is)(?:n'?t|_not)_work\w* not_working still_(?:fail\w*|crash\w*|does\w*|get\w*)
        you_(?:broke|forgot|missed|ignored|didn'?t|fucked) i_(?:meant|said|undid|reverted)
        not_what_i why_did_you"""
    )
    + r"\b"
)
_SATISFIED = any_of(
    r"""thanks thank_you thx perfect excellent awesome brilliant (?:great|nice)(?=\W*$|[,.!])
    lgtm looks_(?:good|great|right) (?:that|it|this|everything|all)_(?:work(?:s|ed)|did_it|fixed_it)
    works_now that'?s_it all_good it'?s_(?:live|up|fixed)"""
)
_VERDICTS: list[tuple[Verdict, re.Pattern[str]]] = [
    ("gives up", re.compile(rf"\b{_GIVES_UP}\b")),
    ("repeats", re.compile(rf"\b(?:{TOLD_YOU}|you keep \w+ing)\b")),
    ("corrects", re.compile(_CORRECTS)),
    ("satisfied", re.compile(rf"\b{_SATISFIED}\b(?!.*\bbut\b| for nothing)")),
]


def verdict(typed: str) -> Verdict | None:
    plain = typed[:600].lower().replace("\u2019", "'")
    return next((name for name, pattern in _VERDICTS if pattern.search(plain)), None)
