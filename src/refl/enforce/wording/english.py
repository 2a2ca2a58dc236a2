"""The verbs of a rule, and the words that add nothing to one."""

import re
from collections.abc import Sequence
from functools import cache

from refl.enforce.wording.knowledge import Key, key_of
from refl.enforce.wording.sentences import is_quoted

# By what they do to their object. A verb may do several things, and its object decides.
_VERBS = {
    "use": """use, use of, usage of,
        do, try, prefer, choose, rely on, reach for, resort to, fall back to,
        fall back on, go back to, switch to, stick to, stick with, go with, go through,
        invoke, see""",
    "run": "run, rerun, re-run, execute, invoke, call, type, launch, issue, start",
    "call": "call, invoke",
    "pass": "pass, add, set, supply, include, specify",
    "write": """add, write, put, leave, introduce, include, insert, contain, have, commit, ship,
        check in, declare, define, sprinkle, hardcode, hard-code, throw, raise, create, see""",
    "spell": "hardcode, hard-code",
    "import": "import, import from, import anything from, require, depend on",
    "install": "install, add, introduce, depend on, pull in, bring in, reintroduce",
    "edit": """edit, touch, modify, change, alter, update, patch, overwrite, rewrite, hand-edit,
        hand-write, write, write to, write into, write in, write anything to,
        write anything into, mess with, tamper with, make change to,
        make change in, make manual edit to, make manual change to,
        make edit to, make edit in, change to, edit to, edit in, change in,
        modification to, write file to, write file into, write file in, write file under,
        add anything to, put anything in, put anything into, save anything to, save anything in,
        mess around with, fiddle with, meddle with, tinker with, tweak, adjust, hand-modify""",
    "create": "create, add, make, generate, recreate",
    "delete": "delete, remove",
    "commit": "commit, stage, check in, git add",
    "read": "read, read from, reference, access, print, open, view, cat, dump",
    "pipe": """pipe to, pipe into, pipe through, pipe output to, pipe output into,
        pipe output through, pipe command to, pipe command into, pipe command through""",
    "move": "move, rename, reformat, format, regenerate, push",  # only to get past them in a list
}
_NOUNS = {
    "run": "command commands cli tool script binary task target",
    "pass": "flag flags option options switch",
    "call": """statement statements call calls function functions method methods keyword type types
        macro macros block blocks comment comments annotation annotations decorator directive
        directives declarations operator class hook hooks attribute syntax debugging expressions
        clause clauses tag tags api element elements prop assertions lines casting helper
        helpers usage chains casts assertion decorators constructs""",
    "spell": "word phrase term",
    "import": "library package module crate gem import imports dependency",
}
ANY_USE = frozenset({"use", "write"})  # of a thing that is named with no verb

_WHOLE = r"repo|repository|project|code ?base|monorepo|workspace|machine|box|team|crate"
_IDLE_PHRASES = (
    r"please|pls|either|too|etc\.?|actually|exclusively|lying around|left(?= in)|behind$",
    # At any time.
    r"ever|again|any ?more|at all times|at all|whatsoever|every time$|next time|from now on",
    r"going forward|in (?:the )?future|under any circumstances?|for any reason|no matter what",
    r"at any (?:time|point|cost)|in any (?:environment|case|situation|form|way|files?)",
    r"(?:in|on|against) any (?:cluster|server|host|database|account|stack)",
    r"while developing|during development(?: sessions)?",
    # By the agent, as all that a rule sees is.
    r"directly|straight|manually|by hand|yourself|ourselves|on your own|on my behalf|for me$",
    r"automatically|unprompted|locally|(?:from|on) (?:your|my|a|the) (?:local )?(?:machine|laptop)",
    r"(?:in|from) the (?:shell|terminal|command line)|in (?:your )?(?:shell |bash )?commands",
    # Of anything.
    r"(?:for|on|with|against) (?:anything|everything|things)(?: else)?$|(?<=\d )anything$",
    r"(?<=[a-z] install )(?:anything|stuff|things)$|as (?:the|our|a) (?:package manager"
    r"|dependency)",
    # Anywhere.
    r"(?:around |in )?here|anywhere|everywhere|all over the (?:place|code ?base)",
    r"at the top of (?:a |the )?files?",
    rf"(?:in|on|for|across|throughout|within|to|into) (?:this|the|our|my) (?:whole )?(?:{_WHOLE})",
    r"(?:in|to) (?:the |our |any |your )?(?:new |committed |source )?code(?: you write)?",
    r"committed(?= tests| files)|in (?:sql )?queries",
    r"(?:to|into|in) (?:git|version control|source control)|(?:to|on) any branch",
    r"to (?:the |any |a )?(?:remote(?: repo| repository)?|origin|github|gitlab|ci)$",
)
_IDLE = re.compile(rf"(?i)(?<!\S)(?:{'|'.join(_IDLE_PHRASES)})(?!\S)")
ARTICLES = frozenset(
    {"the", "a", "an", "any", "our", "your", "my", "all", "those", "these", "more", "either"}
    | {"raw", "bare", "plain", "direct", "stray", "leftover", "manual"}
)
# Before a tool's name they describe it. Before "files" they would pick some out.
_OF_TOOLS = """debug debugging obsolete old legacy deprecated system system-wide global standalone
    builtin built-in stdlib native vanilla regular standard python's javascript's node's"""
# After one of these, a phrase says where, when or what for.
LIMITING = (
    r"in|inside|within|under|on|for|to|when|whenever|while|if|during|before|after|until|once|where"
    r"|outside|unless|except|against|without|at"
)
PRONOUNS = r"i|we|you|he|she|it|its|they|this|that|these|those|there"


def without_idle_words(text: str) -> str:
    return " ".join(_IDLE.sub("", text).split())


def without_articles(words: Sequence[str]) -> list[str]:
    """The last word stays, since `any` may be the thing itself."""
    start = next((n for n, word in enumerate(words) if word.lower() not in ARTICLES), -1)
    return list(words[start:])


def items_in(words: Sequence[str]) -> list[list[str]]:
    return [item.split() for item in re.split(r"(?i) (?:and|or|nor|namely) ", " ".join(words))]


def kind_of(words: list[str]) -> tuple[list[str], str | None]:
    """The name in "the `--force` flag", and what is done with things of that kind."""
    if len(words) > 1 and words[0].lower() in _OF_TOOLS.split():
        return kind_of(words[1:])
    for doing, nouns in _NOUNS.items():
        if len(words) == 2 and words[0].lower() in nouns.split() and is_quoted(words[1]):
            return words[1:], doing
        if len(words) > 1 and words[-1].lower() in nouns.split():
            return kind_of(words[:-1])[0], doing
    return words, None


def verb_of(words: Sequence[str]) -> tuple[frozenset[str], list[str]]:
    """What the verb at the start does, if there is one, and the words after it."""
    for length in (4, 3, 2, 1):
        start = words[:length]
        is_plain = len(start) == length and not any(map(is_quoted, start))
        if is_plain and (doings := _doings().get(key_of(start))):
            return doings, list(words[length:])
    return frozenset(), list(words)


@cache
def _doings() -> dict[Key, frozenset[str]]:
    found: dict[Key, frozenset[str]] = {}
    for doing, verbs in _VERBS.items():
        for key in (key_of(verb.split()) for verb in verbs.split(",")):
            found[key] = found.get(key, frozenset()) | {doing}
    return found
