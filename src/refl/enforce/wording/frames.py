"""The ways in which English forbids, demands and permits."""

import re

from refl.enforce.rule import Action
from refl.enforce.wording.english import LIMITING, PRONOUNS

_WE = (
    r"(?:we|you|(?:the |an? )?(?:ai |coding )?(?:agents?|assistants?)|(?:this|the|our) "
    r"(?:repo|repository|project|code ?base|team))"
)
_MUST_NOT = r"(?:(?:must|should|shall|may) ?(?:not|never|n'?t)|cannot|can'?t|can never)"
_DO_NOT = r"(?:do ?n'?t|do not|does ?n'?t|does not|never|no longer)"
_SEE_TO_IT = r"(?:remember|make sure|be sure|ensure|be careful|take care)(?: that)?(?: you| we)?"
_BANNED = (
    r"(?:strictly |now |completely |absolutely )?(?:banned|forbidden|prohibited|disallowed"
    r"|not (?:allowed|permitted|ok|okay|acceptable)|never (?:allowed|ok|okay|acceptable)|a no-no)"
)
_PERSON = r"(?:me|us|the user)"
_CONSENT = r"(?:\w+ |the user's )?(?:explicit )?(?:approval|permission|confirmation|ok|sign-?off)"
_AUTHORISED = r"(?:when|if|after|once) (?P<asked>.*\b(?:ask|tell|told|say|request|approve).*)"
_BE = r"(?: is| are|'s|'re)"

# Each gives the phrase that would follow "never".
_BANS: list[tuple[str, str, Action]] = [
    (rf"(?:try (?:not to|to not|to avoid)|(?:generally|usually|ideally) (?:avoid|{_DO_NOT})) (.+)", r"\1", "warn"),
    (r"(?:(?:i|we)(?:'d| would)? )?(?:prefer (?:not to|to avoid|(?:that )?you (?:not|don't|didn't))|rather (?:not|you didn't|you not)) (.+)", r"\1", "ask"),
    (rf"(?:{_SEE_TO_IT} )?(?:to )?(?:{_DO_NOT}|not to|to not)(?: try(?: to)?)? (.+)", r"\1", "deny"),
    (rf"(?!you ){_WE} {_DO_NOT} (?!want)(.+)", r"\1", "deny"),
    (rf"(?:{_WE} )?{_MUST_NOT} (?!be )(.+)", r"\1", "deny"),
    (rf"{_WE}{_BE} (?:not|never) (?:allowed |permitted |supposed )?to (.+)", r"\1", "deny"),
    (rf"(?:i|we|the user) {_DO_NOT} wants? (?:you |the agent )?(?:to )?(.+)", r"\1", "deny"),
    (r"i(?:'ve| have)? (?:told|asked) you (?:not to|to never|to stop|never to) (.+)", r"\1", "deny"),
    (rf"under no circumstances (?:(?:should|may|must) {_WE} )?(.+)", r"\1", "deny"),
    (rf"it{_BE} {_BANNED} to (.+)", r"\1", "deny"),
    # `learn` words "stop using" as "avoid using", so that is no mere preference.
    (rf"(?:{_WE} )?(?:always |should |must )?(?:avoid|refrain from|ban|forbid|disallow) (.+)", r"\1", "deny"),
    (r"(?:stop|quit) (?:trying to (.+)|(\S+ing\b.*|\S+ \w+ing\b.*|with the .+))", r"\1\2", "deny"),
    (r"(?:absolutely |strictly )?no (?:more )?(.+?)(?: allowed)?", r"\1", "deny"),
    (r"(?:stay|keep|steer) (?:away from|clear of) (.+)", r"\1", "deny"),
    (r"leave (.+) (?:alone|untouched|unchanged|as(?: it| they)?[ -](?:is|are))(.*)", r"edit \1\2", "deny"),
    (r"(?:(?:keep (?:your )?)?hands off(?: of)?|(?:stay|keep) out of) (.+)", r"edit \1", "deny"),
    (r"treat (.+) as read[- ]?only", r"edit \1", "deny"),
    (r"(?:keep|leave) (.+) out of (?:git|commits|version control|the repo)", r"commit \1", "deny"),
    (r"keep (.+) out of (.+)", r"write \1 in \2", "deny"),
    (rf"(?:always )?(?:ask|check with|confirm with|get {_CONSENT})(?: {_PERSON})?(?: for {_CONSENT})?(?: first)? before (?:you )?(.+)", r"\1", "ask"),
    (rf"(.+) (?:needs?|requires?) (?:my|the user's) (?:explicit )?(?:approval|permission|ok)", r"\1", "ask"),
    (rf"only (.+?) {_AUTHORISED}", r"\1 unless \g<asked>", "deny"),
    (rf"(.+?) only {_AUTHORISED}", r"\1 unless \g<asked>", "deny"),
    (r"only (.+?) (?:after|once) (.+)", r"\1 until \2", "deny"),
    (r"(.+?) only (?:after|once) (.+)", r"\1 until \2", "deny"),
    (rf"(.+?){_BE} (?:strictly )?(?:off[- ]limits|read[- ]?only|frozen)(.*)", r"edit \1\2", "deny"),
    (rf"(?:the )?(?:use of )?(.+?){_BE} {_BANNED}(.*)", r"\1\2", "deny"),
    (r"(.+?) (?:isn't|aren't) (?:allowed|permitted)(.*)", r"\1\2", "deny"),
    (rf"(.+?)(?: {_MUST_NOT}|{_BE} (?:not|never) to) (?:ever )?be (\S+)(.*)", r"\2 \1\3", "deny"),
    (rf"(.+?){_BE} never (committed|edited|modified)(.*)", r"\2 \1\3", "deny"),
    (rf"there {_MUST_NOT} be (.+)|there (?:must|should) be no (.+)", r"\1\2", "deny"),
    (rf"(.+?) {_MUST_NOT} (.+)", r"\2 in \1", "deny"),
]  # fmt: skip
# To forbid leaving something out is to demand it.
_NOT_WITHOUT = rf"(?:{_WE} )?(?:{_DO_NOT}|{_MUST_NOT}) (?:ever )?(?:forget|fail|neglect)(?: to)? "
_ALWAYS = rf"(?:always|only|must|(?:should|need to|needs to|have to|has to)(?: always)?|{_NOT_WITHOUT}|{_SEE_TO_IT}(?: to)?|i want you to|i (?:told|asked) you to|you (?:forgot|keep forgetting) to)"
_DEMAND = re.compile(rf"(?i)(?:{_WE} )?(?P<firm>(?:{_ALWAYS} ?)+)?(?P<what>.+)")
_PREFERS = re.compile(
    r"(?i)(?:(?:i|we|the user)(?:'d| would)? )?(?:always )?(?:prefers?|favou?r|rather)(?: to)? (?:us(?:e|ing) )?(.+)"
)
_CHOICE = re.compile(r"(?i)(.+?) over (.+)|(prefer \S+) to (?!\w+ \w)(.+)")
_ORDERS = re.compile(
    r"(?i)(?:uses?|run|execute|call|invoke|pass|stick|go with|go through|import)\b"
)
_MUST_PASS = re.compile(
    r"(?i)(.+?) (?:must|has to|have to|needs? to|should) (?:pass|succeed|(?:be )?run|be (?:green|clean))( .+)?"
)
_MUST_BE = re.compile(
    r"(?i)(.+?) (?:must|has to|have to|needs? to|should)(?: always)? be (\S+(?: off)?)(.*)"
)
_PERMITS = re.compile(
    r"(?i)\b(?:fine|ok|okay|allowed|acceptable|permitted|exempt|(?<!no )exceptions?(?! to| are| is)"
    r"|(?:you|we) (?:can|may)\b(?!')|go ahead|feel free|applies|(?:does not|doesn't) apply|for now"
    r"|today|tonight|this (?:time|week|sprint|task|session)|temporar\w+|for the (?:moment|time being))\b"
)
_IS_FINE = re.compile(
    rf"(?i)(?:(?:{PRONOUNS})|(.+?)){_BE} (?:still |perfectly |the only |the |an )?"
    r"(?:fine|ok|okay|allowed|acceptable|permitted|exempt|exceptions?)(?: though)?(.*)"
    r"|(?:you|we) (?:can|may) (?:still )?(?:use|run) (?:it|them|(.+?))((?: in .+)?)"
)

OPENS_WITH_A_LIMIT = re.compile(
    rf"(?i)((?:{LIMITING}) .+?) ((?:always|never|don'?t|do not|please|make sure|(?<!you )run|use) .+)"
)
# Beside "use A", this says not to use B.
IS_MISSING = re.compile(
    r"(?i)(?:plain |bare )?(\S+) (?:is(?: not|n't) (?:installed|available|supported|used|on (?:the )?path)"
    r"|does(?: not|n't) (?:exist|work)|is (?:deprecated|broken|gone))(?: (?:here|on this machine))?"
)
IDLE_LABEL = re.compile(
    r"(?i)(?:(?:new|hard|team|house|project|repo|general|standing|one|another|code|coding|git) )?"
    r"(?:rules?|note|important|reminder|remember|conventions?|policy|style|warning|critical|fyi|nb"
    r"|again|lesson|correction|git|tooling|workflow|reason|why|do|thing|package manager|no)"
)


def banned(clause: str) -> tuple[str, Action] | None:
    if re.match(_NOT_WITHOUT, clause, re.I):
        return None
    for pattern, phrase, action in _BANS:
        if found := re.fullmatch(pattern, clause, re.I):
            return found.expand(phrase), action
    return None


def demanded(clause: str) -> tuple[str, Action, int] | None:
    """What is to be done, how a breach is met, and how firmly it was put."""
    if found := _PREFERS.fullmatch(clause):
        return f"prefer {found[1]}", "ask", 0
    if found := re.fullmatch(r"(?i)(?:try to|generally|usually|ideally) (.+)", clause):
        return found[1], "warn", 0
    if (found := _MUST_PASS.fullmatch(clause)) and not re.fullmatch(_WE, found[1], re.I):
        return f"run {found[1]}{found[2] or ''}", "deny", 2
    if found := _MUST_BE.fullmatch(clause):
        return f"{found[2]} {found[1]}{found[3]}", "deny", 2
    if found := re.fullmatch(r"(?i)(?:use )?(\S+) (?:only|exclusively)", clause):
        return f"use {found[1]}", "deny", 2
    found = _DEMAND.fullmatch(clause)
    if found and found["firm"]:
        return found["what"], "deny", 2
    if found and _ORDERS.match(found["what"]):
        has_a_subject = found.start("what") > 0  # "we use A" may be a mere fact
        return found["what"], "deny", 0 if has_a_subject else 1
    return None


def choice_in(demand: str) -> tuple[str, str | None]:
    """ "Prefer A over B" as what is chosen, and what is not."""
    found = _CHOICE.fullmatch(demand) if re.match(r"(?i)prefer|use", demand) else None
    return (found[1] or found[3], found[2] or found[4]) if found else (demand, None)


def permitted(clause: str) -> str | None:
    """A clause that allows something after all, as "except …" where it can be put that way."""
    if found := _IS_FINE.fullmatch(clause):
        return " ".join(["except", *"".join(filter(None, found.groups())).split()])
    return clause if _PERMITS.search(clause) and len(clause.split()) > 1 else None
