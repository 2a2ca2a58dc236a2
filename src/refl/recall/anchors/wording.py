"""Telling a name that an entry relies on from one that it wants gone, or knows to be gone."""

import re

from refl.recall.anchors.names import Mention

_REACH = 160  # characters
_NOUN = r"(?:files?|folders?|director(?:y|ies)|scripts?|targets?)"
_FILLER = (
    rf"(?:an?|the|any|another|new|old|own|called|named|like|or|and|{_NOUN}|\S*[./`]\S*(?<![.!?;:]))"
)
_BETWEEN = r"(?!forget|fail|without|before)\w+"  # these would turn the sense round
_TO_MAKE = (
    r"(?:(?:re-?)?(?:creat|add|generat|introduc)|writ(?=\w* an? )|mak(?=\w* an? )|commit|push"
    r"|stag|track|restor|check\w* in|bring\w* back)\w*"
)
_BEFORE = re.compile(
    rf"(?:(?:\b(?:never|not|no|avoid|stop)|n['\u2019]t)(?: {_BETWEEN}){{0,3}}?"
    rf" {_TO_MAKE}"
    r"|\b(?:there (?:is|are|must be|should be)|we have) no|\bformerly|\bpreviously|\bused to be"
    r"|\b(?:removed|deleted|dropped|renamed))"
    rf"(?:,? {_FILLER})* (?:[`'\"*]|\./)*(?:\w+ (?:run )?(?=\Z))?\Z",
    re.I,
)
_AFTER = re.compile(
    rf"[`'\"*/]*(?: {_NOUN})? (?:"
    r"(?:is|are|was|were|ha(?:s|ve) been) (?:now )?(?:gone|removed|deleted|renamed|moved)"
    r"|no longer exists?|(?:must|should|does|do)(?: not| never|n['\u2019]t) "
    r"(?:exist|be (?:created|committed|added|checked in|restored)))\b",
    re.I,
)


def is_unwanted(text: str, mention: Mention) -> bool:
    """As in "never create secrets.json", which the file's removal does not put out of date."""
    before = " ".join(text[max(mention.start - _REACH, 0) : mention.start].splitlines())
    return bool(_BEFORE.search(before) or _AFTER.match(text, mention.end))
