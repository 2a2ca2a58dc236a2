"""The ways in which English allows something after all."""

import re

from refl.enforce.wording.english import LIMITING, PRONOUNS

SAYS = r"(?:ask|tell|told|say|said|request|approve|confirm|instruct|permit|allow|authori|give)\w*"
CONSENT = (
    r"(?:(?:my|our|an?|user|the user's) )?(?:explicit |prior )?"
    r"(?:approval|permission|confirmation|consent|ok|okay|go-ahead|sign-?off|say-so|request"
    r"|instructions?)"
)

_WHO = r"(?:i|we|the user|user|a human)(?:'ve| have| has)? (?:\w+ed (?:\w+ ){0,2}and )?"
_YOU_ARE = r"(?:you(?:'re| are|'ve been| have been)|it(?:'s| is)) "
_WHAT = r"you|to|for|it|so|one|that|do|otherwise|explicitly|first|by|me|the|user|an?|commit|push"
_WORK = r"at|over|it|them|the|your|changes?|diff|code|work|first"
# The hook hands a call to the person whose prompt asks for it, so this leaves no trace in a rule.
UNLESS_ASKED = re.compile(
    rf"(?i)(?:(?:unless|until|before|except when|except if) (?:{_WHO}|{_YOU_ARE})?|without being )"
    rf"(?:(?:explicitly|specifically|expressly|clearly|first) )?{SAYS}"
    rf"(?: (?:{_WHAT}|{CONSENT})){{0,6}}$"
    rf"|(?:until|before) {_WHO}(?:had a chance to )?(?:review|look|see|check)\w*(?: (?:{_WORK}))*"
    rf"(?: and {SAYS}(?: (?:{_WHAT}))*)?$"
)
WITHOUT_ASKING = re.compile(
    r"(?i)without (?:first )?(?:(?:asking|checking|confirming|telling)(?: with)?"
    rf"(?: me| us| the user)?(?: for {CONSENT})?|(?:getting )?{CONSENT}(?: from me"
    rf"| from the user)?)(?: first)?$"
)

_FINE = r"(?:fine|ok|okay|allowed|acceptable|permitted|exempt|exceptions?)"
_IS_FINE = re.compile(
    rf"(?i)(?:{PRONOUNS}|(?:only )?(.+?))(?: is| are|'s|'re) (?:still |perfectly |the only |the "
    rf"|an )?"
    rf"{_FINE}(?: though)?(.*)|(?:you|we) (?:can|may) (?:still )?use (?:it|them)( in .+)"
)
_TAKES_IT_BACK = re.compile(
    rf"(?i)\b(?:{_FINE}|although|however|though|go ahead|feel free|applies|n(?:o|')t apply"
    rf"|(?:can|may) (?:still|go)|you (?:can|may) .*\b(?:{LIMITING}|it|them|so)"
    r"|for now|today|tonight|this (?:time|week|sprint|task|session)|temporar\w+"
    r"|for the (?:moment|time being))\b"
)


def permitted(clause: str) -> str | None:
    """A clause that limits what was said, as "except …" where it can be put that way."""
    if found := _IS_FINE.fullmatch(clause):
        return " ".join(["except", *"".join(filter(None, found.groups())).split()])
    # An exception that is caught or thrown is none to the rule.
    said = re.sub(r"(?i)\b(?:handle|log|catch|raise|throw) (?:\S+ ){0,3}exceptions?", "", clause)
    return clause if " " in clause and _TAKES_IT_BACK.search(said) else None
