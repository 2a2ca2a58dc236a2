"""Wordings that state a rule outright, and those that rule one out.

Each pattern is matched against the normalised sentence, and has examples in tests/data.
"""

import re
from functools import lru_cache

from refl.claims.naming import namings
from refl.learn.detector.vocabulary import (
    ASKING,
    FROM_NOW_ON,
    OPENING,
    REMEMBER,
    SWEARING,
    TOLD_YOU,
    VERB,
    any_of,
    none_of,
)

# Of a clause. After "and", "never" or "we use" mostly goes on with a report or a plan.
_START = r"(?:^|[,;:] ?(?:and )?| ?— ?| -+ |\b(?:but|so) )(?:please |just |pls )?"
# Describes the thing being built, not how to work.
_FEATURE_REQUEST = (
    r"^(?:add|make|build|implement|create|fix|write) (?:an?|the|it)\b.* (?:so|that|which) "
    r"|^the \w+(?: \w+)? (?:should|must|needs to)\b.* and (?:never|always)\b"
)
_DONT = r"(?:don'?t|do not)"
_SHOULD = any_of("must should shall ha(?:ve|s)_to needs?_to ought_to may_not") + "(?:n'?t)?"
_MUST = any_of(
    r"""must(?!_have_(?:\w+ed|hit|been)) ha(?:ve|s)_to are_required_to
    (?:are|is)_(?:not_allowed|forbidden|banned) go(?:es)?_through belongs?_in"""
)
_PROJECT = any_of("repo repository project codebase code_base monorepo team company org service")

# Rules are about kinds of things ("tests", "every endpoint"); requests point at one ("the test").
_GENERIC = none_of(r"the this that these those it them both a an some \d+")
_NOT_NOUNS = "this its his is was has does yes thanks always perhaps seems looks needs"
_PLURAL = rf"{none_of(_NOT_NOUNS)}[a-z][\w-]*[^\Wsu]s\b"
_PLURALS = rf"{_GENERIC}(?:[\w-]+ ){{0,2}}?{_PLURAL}"
_KIND = (
    rf"(?:(?:all|every|any|each) {none_of('of time good')}\w+|{none_of('i we you')}{_PLURALS})"
    r"(?: (?:in|for|to|from|on|under) [\w./`-]+(?: \w+)?)?"
)

_A_RULE_FOLLOWS = none_of(
    r"""mind would could thought knew seen saw heard had been got was said did understood gonna
    get end_up be sent a the again\W*$ forget(?!_to) \w+ed(?<!eed)(?<!embed)"""
)
_NO_RULE_FOLLOWS = any_of(
    r"""with it i_see i'?m_going i'?ll we'll you_will we_can
    (?:i|we)_(?:want|plan|hope|would_like)_to"""
)
_TEAM_HABIT = any_of(
    """use deploy write keep follow prefer name commit squash rebase store run ship support target
    pin indent bill charge call put allow require merge host track offer"""
)
_INSTRUCTION = rf"(?:(?:{_DONT} |\w+ly )?{VERB}|(?:start|keep) \w+ing)\b"
_STEP = any_of("commit push release deploy merge change edit pr")
_INSIDE = any_of("in into within to for across throughout")
_NOT_THIS_TASK = none_of(
    r"(?:\w+_)?(?:changes|edits|fixes|findings|results|thoughts|suggestions|recommendations|steps)"
)
_YOUR_WORK = rf"(?:all (?:of )?)?your (?:code\b(?! \w)|{_NOT_THIS_TASK}{_PLURALS})"
_NAMES_OF_A_KIND = (
    rf"\b(?:(?:in|for|to) (?:all |our )*{_GENERIC}\w+ names\b|when naming {_GENERIC})"
)
_A_TOOL = none_of(
    r"an? so too very really not broken huge big slow down great old new \w+(?:ing|ed)"
)
_A_THING = r"(?:the|our|my) \w+(?: \w+)?"
_A_DAY = (
    r"(?:next (?:week|month|year)|(?:next )?(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d|\d{4}-\d\d)"
)
_PERSON = "allergic vegan vegetarian colou?r.?blind dyslexic left-handed based_in"

_CUES = {
    "meant to last": (
        # Later in a sentence, "in the future" is mostly about the product.
        rf"(?:^{FROM_NOW_ON}|\bfrom now on|\bgoing forwards?)\b(?!,? {_NO_RULE_FOLLOWS}\b)",
        r"\b(?:keep|bear) (?:that|this) in mind\b",
        rf"{_START}(?:get in(?:to)? the habit|make (?:it )?a habit|consistently {VERB})\b",
        rf"{_START}{REMEMBER}\b{none_of('_(?:to|when|how|what|the)')}(?<!remember to)",
        rf"{_START}remember the .* (?:is|are|has|uses|needs|{_SHOULD}) \w",
    ),
    "always or never": (
        rf"{_START}(?:(?:can|could|would|will) you (?:please )?|(?:we|you) (?:should |must )?"
        r"|remember to )?"
        rf"(?:always|never|{_DONT} ever)(?: ever)?,? {_A_RULE_FOLLOWS}[\w`]",
        rf"(?:\b{VERB}|^no)\b[^,]*, (?:always|ever|every time|no exceptions)\W*$",
        rf"^{_DONT} {VERB} {none_of('it that this')}.* ever(?: again)?\W*$",
        rf"{_START}i (?:always|never|only ever) (?:want|use|need|eat|drink|work|read|fly|take)\b",
        rf"{_START}{_KIND} (?:{_SHOULD}|are) (?:always|never) "
        + none_of(r"\w+ing so too slow broken wrong red flaky"),
    ),
    "preference": (
        r"\bi (?:\w+ly |much |always )?prefer "
        + none_of(r"the this that it your option how [ab] \d+"),
        r"\bi (?:really )?(?:hate|dislike|can'?t stand|don'?t like|like|love) (?:it )?when "
        + none_of("this that it"),
        rf"\bi (?:really )?(?:hate|dislike|can'?t stand|don'?t (?:like|want)) "
        rf"{none_of('to how what you')}{_PLURALS}",
        r"\bi (?:like|want) (?:my|all) \w+(?: \w+)?s (?:to|in|as|with|short|sorted)\b",
        r"\bmy (?:preferred \w+|preference is\b)",
        rf"{_START}(?:call me|address me as|i go by) {none_of('an? back when if at on later')}",
    ),
    "about the user": (
        rf"\bi(?:'?m| am) (?:an? )?{any_of(_PERSON)}\b",
        r"\bmy (?:name|time ?zone|pronouns|native language|shell|editor) (?:is|are) "
        + none_of(r"not just down slow broken frozen stuck \w+ing"),
    ),
    "dated": (
        rf"^(?:i'?m|i am|we'?re|we are|{_A_THING} (?:is|are)) .*\b(?:until|through) {_A_DAY}",
        rf"^{_A_THING} (?:starts|begins|ends) (?:on |in )?{_A_DAY}",
    ),
    "convention": (
        rf"{_START}(?:here |in (?:this|our) {_PROJECT},? )?we "
        rf"(?:only |{_DONT} |can'?t |no longer )?"
        rf"{_TEAM_HABIT} " + none_of(r"it this that them not need have into in_\d+ \w+ing"),
        rf"\b(?:this|our|the) {_PROJECT} (?:only )?"
        r"(?:uses|requires|runs on|targets|follows|deploys|doesn'?t (?:use|allow))\b",
        rf"\b(?:this|our) {_PROJECT} is {_A_TOOL}[\w.+#-]+(?: only)?(?:\W*$|, not\b)",
        r"\b(?:our|the|house|team|company) (?:\w+ )?(?:convention|policy|standard|rule)"
        r"(?: here)?(?: is to | is that |:)",
        rf"{_START}we(?:'ve| have)? (?:moved|migrated|switched) "
        rf"{none_of('on it this that')}.*\bto (?!\d+(?::\d+| ?[ap]m)|\w+day|next)",
    ),
    "repeated correction": (
        rf"\b{TOLD_YOU}\b.* (?:not to|{VERB} {_GENERIC}|{_DONT} |no |never )",
        rf"{_START}(?:stop|quit) (?!\w*thing)\w+ing {none_of('it this that the on for and')}[\w`]",
        rf"\b{TOLD_YOU}\b.*, not \w",
        r"\byou (?:always forget|keep forgetting) to\b",
    ),
    "about all that the agent writes": (
        r"\b(?:every|each|any|all) (?:\w+ ){1,2}you (?:write|create|add)\b",
        rf"{_START}{_INSTRUCTION} {_YOUR_WORK}",
        rf"^(?=.*\b{_INSIDE} {_YOUR_WORK}).*?{_START}{_INSTRUCTION}",
    ),
    "naming convention": (rf"^(?=.*{_NAMES_OF_A_KIND}).*?{_START}(?:we )?{_INSTRUCTION}",),
    "one tool over another": (
        r"^(?:use|stick to) [a-z][\w.+-]*(?:, not| instead of| rather than) [a-z][\w.+-]*\W*$",
    ),
    "holds throughout": (
        rf"^(?:{_INSTRUCTION} {_GENERIC}|{_KIND} {_SHOULD} ).*"
        rf"\b(?:in (?:this|our) {_PROJECT}|everywhere|anywhere)\W*$",
        rf"^{_INSTRUCTION}.* (?:before|after) (?:every|each) {_STEP}\b",
        rf"^{_DONT} {VERB} .* because our\b",
    ),
    "general obligation": (rf"{_START}{_KIND} {_MUST}\b",),
}
_PATTERNS = {name: re.compile("|".join(patterns)) for name, patterns in _CUES.items()}

_ONE_OFF = any_of(
    r"""for_now right_now this_time this_once at_the_moment temporarily for_the_moment yet
    (?:for|in|on|finish)_this_(?!repo|project|code|monorepo|team|company|org|service|reason)\w+
    for_this(?=\W*$) lines?_\d+
    this_one (?:for|just|only)_today until_(?:i|we|tomorrow) tonight"""
)
_UNSURE = any_of(
    """maybe perhaps might i_wonder i_guess what_if not_sure suppose imagine someday kidding used_to
    (?:docs?|readme|article|error|page|he|she|they|someone|people)_(?:says?|said|claims?)
    i'll i_will we(?:'ll|_will)_(?:see|need|probably)"""
)
_QUESTION = any_of(
    """why what how(?!_many_times) where who which is are does did do_(?:we|you|i) should shall
    (?:can|could|would)_(?:we|i|it) when_(?:do|does|did|is|are|should|will)"""
)
_POLITE_REQUEST = rf"\b(?:can|could|would|will) you\b|\b{TOLD_YOU}\b|, (?:ok|okay|please)\?"
_HOW_KINDS_ARE_NAMED = (
    rf"^(?!.*\b(?:this|these|those|was|were)\b)(?=.*\b{_PLURAL})"
    r".*(?:\bnam(?:es|ing)\b|prefix|suffix)"
)
_ASKING = re.compile(rf"(?:^|(?<=, ))(?!can|could|would|will){ASKING} ")
_QUOTED = re.compile(r"""`[^`]*`|"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)""")


@lru_cache(maxsize=2048)
def normalise(sentence: str) -> str:
    """Lower case, without opening noises, swearing, or quoted text, whose cues are borrowed."""
    plain = _QUOTED.sub("`x`", sentence.replace("\u2019", "'").replace("**", "")).lower()
    plain = re.sub(r"\b(?:alwyas|alway|allways|alwasy|awlays)\b", "always", plain)
    plain = re.sub(r"\b(?:nevr|nver|neevr|enver)\b", "never", plain)
    plain = OPENING.sub("", " ".join(re.sub(SWEARING, "", plain).split()))
    return _ASKING.sub("", plain)


@lru_cache(maxsize=2048)
def is_ruled_out(sentence: str) -> bool:
    """A question, a guess, or something asked for just this once."""
    plain = normalise(sentence)
    if re.search(rf"^{_QUESTION}\b|\b(?:{_ONE_OFF}|{_UNSURE})\b|{_FEATURE_REQUEST}", plain):
        return True
    if "?" in plain[-3:] and not re.search(_POLITE_REQUEST, plain):
        return True
    lasts = re.search(rf"\b(?:{FROM_NOW_ON}|always|never|moved|migrated|switched)\b", plain)
    return not lasts and bool(re.search(r"\b(?:today|tomorrow|this (?:morning|week))\b", plain))


@lru_cache(maxsize=2048)
def reasons(sentence: str) -> list[str]:
    """The names of the cues by which a sentence states a rule outright."""
    if is_ruled_out(sentence):
        return []
    plain = normalise(sentence)
    found = [name for name, pattern in _PATTERNS.items() if pattern.search(plain)]
    if re.search(_HOW_KINDS_ARE_NAMED, plain) and namings(sentence):
        found.append("naming convention")
    return list(dict.fromkeys(found))
