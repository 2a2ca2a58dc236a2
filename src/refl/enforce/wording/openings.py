"""What people say before they come to the point."""

import re

_LEADS = (
    r"and|but|so|also|just|please|pls|plz|kindly|again|seriously|ok|okay|hey|now|instead(?! of)",
    r"for the love of \w+|for \w+'?s? sake|jesus(?: christ)?|ffs|ugh|omg|dude|bro",
    r"actually|btw|fyi|by the way|oh",
    r"from now on|going forward|(?:in|for) (?:the )?future|next time|as a rule|in general",
    r"for the (?:last|\w+th|third) time|(?:like|as) i (?:already )?(?:said|told you|mentioned)",
    r"(?:in|for|on) (?:this|our) (?:repo|repository|project|code ?base|monorepo)(?= )|here(?= we)",
    r"i (?:already |just )?(?:said|told you)(?=,? (?:use|no|never|don'?t|do not|always)\b)",
    r"note that|(?:remember|keep in mind|be aware)(?: that)?(?! to)",
    r"(?:an? )?(?:quick |friendly )?(?:reminder|note|heads[- ]up) (?:that|to)",
    r"(?:our|the|my) (?:team's )?(?:policy|rule|convention|standard) (?:here )?is(?: to| that)?",
    r"(?:it(?:'d| would) be \w+|i(?:'d| would) appreciate it) if you could",
    r"(?:can|could|would) you(?! not)|i(?:'d like| would like| need) you to|let'?s",
    r"it(?:'s| is) (?:very |really )?(?:important|critical|essential"
    r"|mandatory) (?:that(?: you)?|to)",
)
LEAD = re.compile(rf"(?i)^(?:(?:{'|'.join(_LEADS)})(?:,? |,?$))*")

# Before a colon, these name a topic. They do not say where a rule holds, as "Frontend:" does.
IDLE_LABEL = re.compile(
    r"(?i)(?:(?:new|hard|team|house|project|repo|general|standing|one|another|code|coding|git) )?"
    r"(?:rules?|note|important|reminder|remember|conventions?|policy|style|warning|critical|fyi|nb"
    r"|again|lesson|correction|git|tooling|workflow|reason|why|do|thing|package manager|no"
    r"|heads[- ]up|btw|psa|tip|caution|attention|gotcha|pet peeve|preference|feedback|never|must"
    r"|commits?|security|safety|dependencies|formatting|linting|logging|types|typing|imports"
    r"|quality|hygiene|branch(?:es|ing)|generated (?:files|code)|error handling|tools|secrets)"
)
