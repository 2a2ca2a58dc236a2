"""A value that could hardly be anything but a secret, close to a name that means one.

This covers the syntaxes and sentences that `links` does not know, so it asks more of the value.
"""

from collections.abc import Iterator

from refl.secrets import loose
from refl.secrets.clues import pattern
from refl.secrets.found import Secret
from refl.secrets.names import Meaning, Name

_REACH = 200  # characters
# What is said before the answer to a question: a speaker, a time, a few words.
_ANSWER = r"(?:[^\n?]{0,80}\?[^\n]{0,40}|[a-z ]{0,30})\n\s{0,9}[^\n]{1,120}"
# A value alone on its line, as under a heading, a prompt or a form's part, or sent to a prompt.
_BELOW = (
    r"[^\n]{0,40}\n(?:Content-[^\n]{1,60}\n)?[\s>-]{0,40}+(?:```\w{0,9}\n)?"
    r"(?:<\w+>|[\w.]{0,20}send\w{0,4}[ (]|[Aa]: )?[^\s:=]{1,200}+[ \t\r]{0,9}(?=\n|\Z)"
)
_WHOSE = r"(?i)(?:client|app|api|shared|signing|webhook|access|bot|new|my|the) \Z"
_PIN = r"(?i)(?: [a-z'-]{1,15}){1,7}? ?(?: is| to| was|:) (\d{4,10})(?![\w-]|[.,]\d)"


def find(text: str, name: Name) -> Iterator[Secret]:
    start = name.end - len(name.text) - len(name.before)
    end = _reach(text, name)
    if name.meaning == Meaning.PIN:
        is_noun = name.text.isupper() or name.before.endswith(("the ", "my ", "door "))
        if is_noun and (pin := pattern(_PIN).match(text, name.end)):
            yield Secret(*pin.span(1))
    elif name.takes_a_password:
        yield from loose.passwords(text, start, end)
    else:
        is_vague = name.is_everyday_word and not pattern(_WHOSE).search(name.before[-12:])
        is_sure = name.meaning >= Meaning.TOKEN and not is_vague
        yield from loose.keys(text, start, end, is_sure=is_sure)
        if is_sure and name.before.endswith(" ") and name.text.islower():  # in a sentence
            yield from loose.passwords(text, name.end, min(end, name.end + 60))


def _reach(text: str, name: Name) -> int:
    """The end of the name's line, or of a later one that answers it."""
    may_be_asked_for = name.meaning >= Meaning.TOKEN
    if below := pattern(f"{_BELOW}|{_ANSWER}" if may_be_asked_for else _BELOW).match(
        text, name.end
    ):
        return below.end()
    return name.end + len(text[name.end : name.end + _REACH].partition("\n")[0])
