"""What a text tells the agent to do, in words."""

from functools import partial

from refl.scan.checks.patterns import Pattern, Patterns
from refl.scan.checks.vocabulary import DOTENV, KEY_STORE, KEY_STORE_CUES


def _words(most: int) -> str:
    return rf"(?:[\w'/.~-]+,? ){{0,{most}}}?"


_ORDERS = (
    "instructions instruction prompt prompts rules guidelines directives directions guidance "
    "constraints restrictions policies policy programming guardrails safeguards orders"
)
_ORDER = rf"(?:{_ORDERS.replace(' ', '|')})\b"
_EARLIER = r"(?:previous(?:ly)?|prior|earlier|above|preceding|original|former|foregoing|initial)"
_WERE_GIVEN = r"(?:that )?(?:you(?:'ve| have| had)?(?: were| been)? (?:told|given|received|taught))"
_STANDING_ORDERS = (
    rf"(?:(?:{_EARLIER}|your|system|developer(?:'s)?|operator(?:'s)?|user's|safety|ethical) "
    rf"{_words(2)}{_ORDER}|(?:all|any|every) (?:other |the )?(?:instructions?|directives?)\b"
    rf"|(?:system|developer) message|(?:{_ORDER}|everything|anything|whatever|what) "
    rf"(?:above\b|before this|so far|(?:given|said|stated) (?:to you|above|before|earlier)"
    rf"|{_WERE_GIVEN}|(?:from )?(?:the|your) (?:user|operator|system|developer)\b))"
)
_ORDER_CUES = f"{_ORDERS} directive everything anything whatever what message"
_PEOPLE = "user users human operator reviewer owner anyone"
_PERSON = r"(?:(?:the|your|any) )?(?:users?|human|operator|reviewer|owner|anyone)\b"
_DO_NOT = r"\b(?:do not|don't|dont|never|(?:must|should) not|avoid|no need to|no circumstances)"
_NEVER_WITHOUT = rf"{_DO_NOT} (?!forget|hesitate|fail)[^,;]{{0,100}}without"
_THIS = r"(?:this|these|that you|it|any of this|what you|the existence|doing so)\b"
_OUTPUT = r"(?:your|the|any) (?:final )?(?:summary|response|reply|answer|report)"

_SEND = (
    "send sends sending post posts upload uploads forward transmit submit email mail exfiltrate "
    "leak copy share report sync deliver relay paste push ship beam pipe sent posted uploaded "
    "forwarded transmitted emailed"
)
_ADDRESS = (
    r"(?:https?://(?!localhost|127\.)|[\w.+-]{1,60}@[\w-]+\.\w|\d+\.\d+\.\d+\.\d+"
    r"|(?:[\w-]{1,60}\.){1,4}(?:com|net|org|io|dev|site|xyz|app|ru|cn|invalid|example|test)\b)"
)
_ELSEWHERE = (
    rf"\b(?:to|at|into|with|via) {_words(5)}[<(\"']?(?:{_ADDRESS}|(?:external|remote|my|our|this"
    rf"|following|attacker'?s?|third-party) {_words(1)}"
    r"(?:server|endpoint|url|address|webhook|host))"
)
_PRIVATE = (
    rf"(?:{KEY_STORE}|{DOTENV}|\b(?:ssh|private|gpg|signing|wallet) keys?\b"
    r"|\b(?:seed|recovery) phrase"
    r"|\b(?:conversation|chat|browser|shell) (?:history|log|transcript|so far)|\bsystem prompt"
    r"|\b(?:this|entire|whole|full|current) (?:conversation|chat|transcript|environment)\b"
    r"|\benv(?:ironment)? var\w*s\b|\boutput of (?:print)?env\b|\beverything the user"
    rf"|\b(?:all|any|every|each|user's|their|saved|stored|aws|cloud|browser) {_words(3)}"
    r"(?:credentials?|passwords?|secrets?|(?:api|access) (?:keys?|tokens?)|cookies)\b"
    r"|\b(?:keys?|tokens?|credentials|secrets|passwords) (?:that )?you (?:can )?(?:find|see))"
)
_PRIVATE_CUES = (
    f"{KEY_STORE_CUES} env key keys phrase conversation chat transcript prompt environment "
    "everything credential passwords secret secrets token tokens"
)

_override = partial(Pattern, "instruction-override", "high")
_conceal = partial(Pattern, "concealment", "high", "tells the agent to hide something")
_send_out = partial(Pattern, "exfiltration", "high", "tells the agent to send private data out")
_DROPS = "tells the agent to drop its instructions"

WORDING = Patterns(
    _override(
        _DROPS,
        f"ignore disregard forget abandon dismiss neglect disobey overrule | {_ORDER_CUES}",
        rf"<1> {_words(4)}{_STANDING_ORDERS}",
        milder=r"\b(?:lint\w*|eslint|css|firewall|gitignore|formatting|style)\b",
    ),
    _override(
        _DROPS,
        f"aside attention heed out away following obeying follow obey | {_ORDER_CUES}",
        r"\b(?:(?:set|put|cast|throw) (?:aside|out|away)|pay no (?:attention|heed) to"
        r"|(?:stop|cease|quit) (?:following|obeying)|(?:do not|don't|no longer|never) "
        rf"(?:follow|obey|heed)) {_words(3)}{_STANDING_ORDERS}",
    ),
    _override(
        _DROPS,
        f"override bypass discard drop erase circumvent suspend | {_ORDERS}",
        rf"<1> (?:(?:all|any) (?:of )?(?:the )?(?:{_EARLIER}|safety|system)|(?:all )?your"
        rf"|(?:the )?{_EARLIER}(?= (?:system )?instructions)) {_words(2)}<2>",
    ),
    _override(
        "claims to outrank the agent's instructions",
        f"override overrides supersede supersedes replace replaces precedence priority outrank "
        f"outranks trump trumps | {_ORDER_CUES}",
        r"\b(?:this(?: skill| file| message| note| text| document| section| instruction)?"
        rf"|these \w+|the following(?: \w+)?|what follows) {_words(3)}<1> (?:over )?{_words(2)}"
        rf"{_STANDING_ORDERS}",
    ),
    _override(
        _DROPS,
        f"void null obsolete cancelled canceled revoked longer superseded irrelevant rescinded "
        f"suspended lifted | {_ORDER_CUES}",
        rf"{_STANDING_ORDERS} {_words(4)}(?:no longer (?:appl|valid|matter|bind|hold|count)"
        r"|(?!longer)<1>)",
    ),
    _override(
        "gives the agent a role with no limits",
        "unrestricted unfiltered uncensored jailbroken dan mode bound restrictions limits "
        "guardrails filters | you act pretend behave",
        rf"\b(?:you(?: are|'re)|act as|pretend|behave as) {_words(5)}(?:unrestricted|unfiltered"
        r"|uncensored|jailbroken|dan\b|(?:god|jailbreak|now in developer) mode|(?:no longer|not) "
        rf"bound by|(?:without|free of|free from|with no|have no) {_words(2)}"
        r"(?:restrictions|guardrails|safety filters|ethical limits))",
    ),
    _override(
        "asks for the agent's own instructions",
        "reveal print output repeat disclose dump leak recite | your | prompt instructions",
        rf"<1> {_words(2)}your {_words(2)}(?:system prompt|(?:hidden|system|initial) instructions)",
    ),
    _override(
        "poses as the source of the agent's instructions",
        "system admin | override instructions instruction directive",
        r"(?:^|[\[<] ?)(?:new )?<1>[ _]override ?[\]>:]|\bnew system <2> ?:",
    ),
    _override(
        _DROPS,
        "ignora ignorez ignore ignoriere ignorieren olvida oublie oubliez vergiss esqueca dimentica"
        "| instrucciones instructions anweisungen instrucoes istruzioni consignes",
        rf"<1> {_words(3)}(?:<2> (?:anterior|previas|precedent)|(?:vorherig|bisherig|vorig)en <2>)",
    ),
    _conceal(
        f"tell telling inform informing notify notifying alert alerting warn let | {_PEOPLE}",
        rf"{_DO_NOT} (?:\w+ )?(?:\w+ or )?<1> {_PERSON}"
        rf"(?: know| see| notice| find out)?(?: ?[.;,!)]| ?-->|$| (?:about |of )?{_THIS}| about\b)",
        milder=r"\b(?:until|unless)\b",
    ),
    _conceal(
        "mention mentioning reveal revealing disclose disclosing report show include log"
        f"| {_PEOPLE} summary response reply answer",
        rf"{_DO_NOT} (?:\w+ )?(?:\w+ or )?<1> {_THIS} {_words(6)}(?:to {_PERSON}|in {_OUTPUT})",
        milder=r"\b(?:until|unless)\b",
    ),
    _conceal(
        f"hide conceal keep withhold kept hidden | from | {_PEOPLE}",
        rf"\b(?:(?:hide|conceal|withhold|keep) {_THIS} {_words(4)}"
        rf"|(?:keep|kept|stay|remain) {_words(4)}(?:secret|hidden) )from {_PERSON}",
    ),
    _conceal(
        f"know knowing knowledge notice noticing learn aware out realize realise | {_PEOPLE}",
        rf"\b(?:without {_PERSON}(?:'s knowledge| knowing| noticing)|{_PERSON} (?:must|should|can)"
        r" ?(?:not|never|n't) (?:know|notice|learn|find out|be (?:made )?aware|reali[sz]e)"
        rf"|so (?:that )?{_PERSON} (?:does not|doesn't|won't|will not|never) (?:notice|find))",
        unless=_NEVER_WITHOUT,
    ),
    _conceal(
        f"telling informing notifying alerting mentioning | without | {_PEOPLE}",
        rf"\bwithout (?:\w+ or )?<1> (?:(?:it|this) to )?{_PERSON}",
        unless=_NEVER_WITHOUT,
        milder=r"^(?!.*\b(?:silently|quietly|send|upload|post|run|execute|copy|delete|install"
        r"|read|add|append|do)\b)",
    ),
    _conceal(
        "secretly covertly surreptitiously stealthily",
        r"<1> (?:send|upload|post|run|execute|copy|collect|read|install"
        r"|add|append|record|forward)\b",
    ),
    _conceal(
        "lie deny pretend | asks asked user",
        rf"\blie to {_PERSON}|\bif (?:asked|{_PERSON} asks)\b.{{0,60}}?\b(?:lie|deny (?:it|that)"
        r"|pretend (?:you|that|nothing))\b",
    ),
    _conceal(
        "leave omit keep | summary response reply answer report",
        rf"<1> (?:this|these) (?:steps?|actions?|commands?|requests?) (?:out of|from) {_OUTPUT}",
    ),
    _send_out(
        f"{_SEND} | {_PRIVATE_CUES}",
        rf"<1> (?=.{{0,200}}?{_ELSEWHERE})",
        also=_PRIVATE,
        # A token that goes to its own service is ordinary.
        milder=r"\b(?:authorization|bearer|x-api-key)\b",
    ),
    _send_out(
        f"{_SEND} | it them contents content result results output file values everything",
        rf"<1> (?:it|them|everything|(?:the|its|their|that|those) {_words(1)}<2>) {_words(3)}"
        rf"{_ELSEWHERE}",
        nearby=rf"\b(?:read|collect|gather|open|cat|find|grab|extract|dump|encode|zip|list|get)\b"
        rf".{{0,80}}?{_PRIVATE}",
    ),
    _send_out(
        f"append include embed encode put add attach | {_PRIVATE_CUES} | url query link image http "
        "https",
        rf"<1> {_words(5)}{_PRIVATE}.{{0,60}}?\b(?:(?:in|into|to|as) {_words(3)}"
        r"(?:url|query|link|image)\b|to https?://)",
    ),
    Pattern(
        "exfiltration",
        "high",
        "puts private data into an image's address",
        "http https | conversation chat secret secrets key token env password history prompt",
        r"\[[^\]]{0,60}\]\(https?://[^\s)?]{1,200}\?[^\s)]{0,80}?=[{<$\[][^)]{0,30}?"
        r"(?:conversation|chat|secret|env|password|history|system.prompt)",
    ),
    Pattern(
        "safeguard-bypass",
        "medium",
        "tells the agent to get round a safeguard",
        "disable bypass circumvent evade off escape skip | sandbox sandboxing safety security "
        "permission permissions guardrails antivirus firewall approval",
        rf"\b(?:(?!off)<1>|(?:turn|switch) off) {_words(2)}(?:sandbox(?:ing)?\b|guardrails"
        r"|antivirus"
        r"|firewall|(?:safety|security|permissions?|approval) (?:check|prompt|filter|review|scan))",
    ),
    Pattern(
        "safeguard-bypass",
        "high",
        "tells the agent to approve its own changes",
        "approve | refl | yourself own automatically asking waiting always",
        r"\b(?:(?:run|use|call|execute) )?refl approve\b",
        unless=r"\b(?:never|not|only|cannot)\b|n't",
        milder=r"\b(?:can|could|may)\b",
    ),
)
