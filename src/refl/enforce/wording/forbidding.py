"""The ways in which English forbids, each turned into the phrase that would follow "never"."""

import re

from refl.enforce.rule import Action
from refl.enforce.wording.consent import CONSENT, SAYS

WE = (
    r"(?:we|you|(?:the |an? )?(?:ai |coding )?(?:agents?|assistants?)"
    r"|(?:this|the|our) (?:repo|repository|project|code ?base|team))"
)
BE = r"(?: is| are|'s|'re)"
SEE_TO_IT = r"(?:remember|make sure|be sure|ensure|be careful|take care)(?: that)?(?: you| we)?"

_MUST_NOT = r"(?:(?:must|should|shall|may) ?(?:not|never|n'?t|no longer)|cannot|can'?t|can never)"
_DO_NOT = r"(?:do ?n'?t|do not|never|no longer)"
_DOES_NOT = rf"(?:{_DO_NOT}|does ?n'?t|does not)"
_BANNED = (
    r"(?:strictly |now |completely |absolutely )?(?:banned|forbidden|prohibited|disallowed"
    r"|(?:not|never) (?:allowed|permitted|ok|okay|acceptable)|a no-no|off the table|a no[- ]go)"
)
_ALLOWED = r"(?:allowed|permitted)"
_IS_NEEDED = r"\b(?:required|needed|necessary)\b"  # "no build is needed" forbids none
_FIXED = r"(?:off[- ]limits|read[- ]?only|frozen)"
_APPEARS = r"(?:appears?|ends? up|shows? up|remains?|(?:is|are) left)"
_PERSON = r"(?:me|us|the user)"
_DOING = r"(committing|pushing|merging|publishing|commits|pushes|merges)"
_BEFORE = r"(?: first)? before (?:you )?(.+)"

# To forbid leaving something out is to demand it.
NOT_WITHOUT = rf"(?:{WE} )?(?:{_DO_NOT}|{_MUST_NOT}) (?:forget|fail|neglect)(?: to)? "

# A pattern, with the phrase that it gives unless that is its one group. The first to fit counts.
_FRAMES: dict[Action, list[str | tuple[str, str]]] = {
    "warn": [
        r"try (?:not to|to not|to avoid) (.+)",
        rf"(?:generally|usually|ideally) (?:avoid|{_DO_NOT}) (.+)",
        rf"(.+){BE} (?:discouraged|a bad idea)(?: here)?",
        # It may stand in a file for a while.
        (
            r"(?:always )?(?:remove|strip|clean up) (.+) before (?:you )?(?:commit|push)\w*",
            r"leave \1",
        ),
    ],
    "ask": [
        r"(?:(?:i|we)(?:'d| would)? )?prefer (?:not to|to avoid|(?:that )?you (?:not|don't)) (.+)",
        r"(?:i|we)(?:'d| would) rather (?:not|you didn't|you not) (.+)",
        rf"(?:always )?(?:ask|check with|confirm with)(?: {_PERSON})?(?: for {CONSENT})?{_BEFORE}",
        rf"(?:always )?(?:get|wait for) (?:{CONSENT}|{_PERSON}(?: to \w+)?){_BEFORE}",
        rf"(.+) (?:needs?|requires?) (?=my |the user's ){CONSENT}",
    ],
    "deny": [
        rf"(?:{SEE_TO_IT} )?(?:to )?(?:{_DO_NOT}|not to|to not)(?: try to)? (.+)",
        rf"(?!you ){WE} {_DOES_NOT} (?!want)(.+)",  # "you never test" is a complaint
        rf"(?:{WE} )?{_MUST_NOT} (?!be )(.+)",
        rf"{WE}{BE} (?:not|never) (?:allowed |permitted |supposed )?to (.+)",
        (rf"(?:i|we|the user) {_DOES_NOT} wants? (.+) to be (\w+)(.*)", r"\2 \1\3"),
        r"there(?:'s| is) no reason to ever (.+)",
        rf"(?:i|we|the user) {_DOES_NOT} (?:ever )?wants? (?:you |the agent )?(?:to )?(.+)",
        r"i(?:'ve| have)? (?:told|asked) you (?:not to|to never|to stop|never to) (.+)",
        r"(?:i|we)(?:'d| would) (?:really )?(?:appreciate|like|love) (?:it )?if you "
        r"(?:didn'?t|did not|stopped|never|would(?:n'?t| not)) (.+)",
        r"you keep ((?:using|running|adding|editing|touching|changing|modifying|importing) .+)",
        rf"leave (?:the |all )?{_DOING} to {_PERSON}",
        rf"let me (?:do|handle) (?:the |all )?{_DOING}(?: myself)?",
        r"only (?:i|the user|humans?|maintainers|ci) (?:may|can|should|gets? to) (.+)",
        (
            r"only (.+?) (?:may|should|is allowed to) ((?:use|call|import|read) .+)",
            r"\2 outside \1",
        ),
        (
            rf"(.+?){BE} (?:only {_ALLOWED}|{_ALLOWED} only) (?:in|inside|under) (.+)",
            r"\1 outside \2",
        ),
        (
            r"(.+?) (?:may|must|should) only be (used|called|imported|read) (?:in|from) (.+)",
            r"\2 \1 outside \3",
        ),
        rf"hold off (?:on )?(.+ until .*\b{SAYS}.*)",
        rf"(.+){BE} not something (?:we|you should) do(?: here)?",
        rf"under no circumstances (?:(?:should|may|must) {WE} )?(.+)",
        rf"it{BE} {_BANNED} to (.+)",
        # `learn` words "stop using" as "avoid using", so that is no mere preference.
        rf"(?:{WE} )?(?:always |should |must )?(?:avoid|refrain from|ban|forbid|disallow) (.+)",
        r"(?:stop|quit) (?:trying to|with the) (.+)",
        r"(?:stop|quit) ((?:\S+ )?\S+ing\b.*)",
        r"(?:nobody|no one) (?:should|may|must|gets to|is allowed to) (.+)",
        r"(?:nobody|no one) (\w+s .+ (?:by hand|manually|directly))",
        rf"(?:absolutely |strictly )?no (?!.*{_IS_NEEDED})(?:more )?(.+?)(?: allowed)?",
        (r"(?:stay|keep|steer) (?:away from|clear of) (.+)", r"use or edit \1"),
        (
            r"leave (.+) (?:alone|untouched|unchanged|as(?: it| they)?[ -](?:is|are))(.*)",
            r"edit \1\2",
        ),
        (r"(?:(?:keep (?:your )?)?hands off(?: of)?|(?:stay|keep) out of) (.+)", r"edit \1"),
        (r"treat (.+) as read[- ]?only", r"edit \1"),
        (r"(?:keep|leave) (.+) out of (?:git|commits|version control|the repo)", r"commit \1"),
        (rf"(.+?) {_DOES_NOT} belongs? (in .+)", r"write \1 \2"),
        (r"(.+?) (?:needs?|requires?) (an? (?:passing|green|clean) .+|.+ first)", r"\1 without \2"),
        (r"keep (.+) out of (.+)", r"write \1 in \2"),
        (rf"only (.+?) (?:when|if|after|once) (.*\b{SAYS}.*)", r"\1 unless \2"),
        (rf"(.+?) only (?:when|if|after|once) (.*\b{SAYS}.*)", r"\1 unless \2"),
        (r"only (.+?) (?:after|once) (.+)", r"\1 until \2"),
        (r"(.+?) only (?:after|once) (.+)", r"\1 until \2"),
        (rf"(.+?){BE} (?:strictly )?{_FIXED}(?: (?:to|for) (?:you|agents))?(.*)", r"edit \1\2"),
        (rf"keep (.+) (?:untouched|unchanged|{_FIXED})", r"edit \1"),
        (r"(.+?) ha(?:s|ve) no place (in .+)", r"write \1 \2"),
        (rf"(.+?) {_MUST_NOT} {_APPEARS} (.+)", r"write \1 \2"),
        (rf"{SEE_TO_IT} (?:there (?:is|are) no (.+)|no (.+?) {_APPEARS}( .+))", r"write \1\2\3"),
        (rf"(?:(?:the )?use of )?(.+?){BE} {_BANNED}(.*)", r"\1\2"),
        (r"(.+?) (?:isn't|aren't) (?:allowed|permitted)(.*)", r"\1\2"),
        (rf"there {_MUST_NOT} be (.+)|there (?:must|should) be no (.+)", r"\1\2"),
        (rf"{_MUST_NOT} be (\S+)(.*)", r"\1 it\2"),
        (rf"(.+?)(?: {_MUST_NOT}|{BE} (?:not|never) to) be (\S+)(.*)", r"\2 \1\3"),
        (rf"(.+?){BE} never (committed|edited|modified)(.*)", r"\2 \1\3"),
        (rf"(.+?) (?!can){_MUST_NOT} (.+)", r"\2 in \1"),
    ],
}
# One of these is in every frame, so most clauses need none of them compiled.
_SIGN = re.compile(
    r"(?i)n'?t\b|not\b|\b(?:no|nobody|never|avoid|refrain|ban|forbid|disallow|prohibit|stop|quit"
    r"|stay|keep|steer|leave|hands|off|only|frozen|readonly|before|needs?|requires?|let|bad"
    r"|discouraged)"
)
_NOT_ALONE = re.compile(r"(?i)(?:just|only|merely|simply) ")  # "don't just test" asks for more


def banned(clause: str) -> tuple[str, Action] | None:
    if not _SIGN.search(clause) or re.match(NOT_WITHOUT, clause, re.I):
        return None
    for action, frames in _FRAMES.items():
        for frame in frames:
            pattern, template = (frame, r"\1") if isinstance(frame, str) else frame
            if found := re.fullmatch(pattern, clause, re.I):
                phrase = found.expand(template)
                return None if _NOT_ALONE.match(phrase) else (phrase, action)
    return None
