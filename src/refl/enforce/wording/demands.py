"""The rules in what a lesson demands: a step that comes first, an option, or a tool."""

import re
from itertools import takewhile

from refl.claims.words import stem
from refl.enforce.rule import Rule
from refl.enforce.wording import commands
from refl.enforce.wording.english import verb_of, without_idle_words
from refl.enforce.wording.knowledge import is_job_of, key_of, look_up, parted, table
from refl.enforce.wording.order import MEANS, MOTIVE, steps_in
from refl.enforce.wording.scopes import scope_of
from refl.enforce.wording.sentences import plain
from refl.enforce.wording.statements import Statement
from refl.enforce.wording.things import Scope, Thing

_BEFORE = r"(?:(?:right|just) )?(?:before|prior to|ahead of)"
_WITH_OPTION = re.compile(r"(?i)(?P<command>.+?) (?:with|using) (?P<options>.+)")
_OPTION_TO = re.compile(
    r"(?i)(?:use|pass|add|include) (?P<options>.+?) (?:to|with|when|for|on) (?P<command>.+)"
)
_ON_A_NEW_BRANCH = re.compile(
    r"(?i)(?:(?:work|commit|develop|(?:do|make) (?:all )?(?:your )?(?:work|changes)) (?:on|in|to)"
    r"|use|create|make) (?:a )?(?:new |feature |topic |separate )+branch(?:es)?"
    r"(?: for (?:all |every |each |any |your |new )*(?:changes?|work|tasks?)"
    r"| before (?:committing|(?:you )?(?:start|mak)\w*(?: any| code)*(?: work| changes)?))?"
)


def rule_demanded(demand: Statement) -> Rule | None:
    phrase = without_idle_words(demand.phrase)
    limits = list(filter(None, map(without_idle_words, demand.limits)))
    if found := re.fullmatch(rf"(?i)(.+?) ({_BEFORE} .+)", phrase):
        phrase, limits = found[1], [found[2], *limits]
    elif phrase.lower().endswith(" first"):  # "when you commit, run A first"
        limits = [re.sub(r"(?i)^when(?:ever)? (?!before)", "before ", each) for each in limits]
    before = [
        found[1]
        for each in limits
        if (found := re.fullmatch(rf"(?i)(?:when )?{_BEFORE} (.+)", each))
    ]
    if before and not _ON_A_NEW_BRANCH.fullmatch(demand.phrase):
        others = [each for each in limits if not each.endswith(before[0])]
        return (
            None if any(scope_of(each) != Scope() for each in others) else _order(phrase, before[0])
        )
    text = " ".join([phrase, *limits])
    if _ON_A_NEW_BRANCH.fullmatch(text):
        trunks = ("main", "master")
        return Rule("command", commands=("git commit",), branches=trunks, instead=plain(text))
    if habit := look_up("operations", "habits", text.split()):
        meant, exempt = parted(habit)
        return Rule("command", commands=meant, unless=exempt)
    if not demand.firmness:
        return None
    return _required_runner(text) or _required_option(text) or _required_form(text, demand)


def rivals_ruled_out(demand: Statement) -> Rule | None:
    """A project has one package manager, so "use pnpm" rules out npm."""
    text = without_idle_words(" ".join([demand.phrase, *demand.limits]))
    means = re.fullmatch(r"(?i)((?:install|add|manage)\w* [a-z ]+) with (\S+)", text)
    verb, words = verb_of((f"use {means[2]} to {means[1]}" if means else text).split())
    if not (demand.firmness or means) or "use" not in verb or not words:
        return None
    tool, scope = plain(words[0]).lower(), scope_of(" ".join(words[1:]))
    if scope is None or any(scope._replace(purpose=(), during=(), endings=())):
        return None
    if not is_job_of(Thing("command", (tool,)), scope.purpose + scope.endings):
        return None
    for family in table("programs")["families"]:
        rivals = family.get("rivals", [])
        others = [each for each in rivals if tool not in each.split()[0].split("|")]
        if len(others) < len(rivals):
            return Rule("command", commands=tuple(others))
    return None


def _order(first: str, then: str) -> Rule | None:
    steps = steps_in(first)
    patterns: list[str] = []
    then, _, branch = re.sub(r"(?i) (?:it|them)$", "", MOTIVE.sub("", then)).partition(" to ")
    for each in re.split(r"(?i) (?:and|or) |(?<=ing)/", then):
        patterns += commands.named(MEANS.sub("", re.sub(rf"(?i)^{_BEFORE} ", "", each)).split())
    scope = scope_of(f"to {branch}") if branch else Scope()
    if not steps or not patterns or scope is None or (branch and not scope.branches):
        return None
    # A list of every program that could run a check tells an agent less than the lesson does.
    instead = plain(first) if any(" or " in step for step in steps) else ""
    return Rule(
        "order",
        commands=tuple(patterns),
        first=tuple(steps),
        branches=scope.branches,
        instead=instead,
    )


def _required_option(text: str) -> Rule | None:
    for frame in (_OPTION_TO, _WITH_OPTION):
        if (found := frame.fullmatch(text)) and (options := commands.options_in(found["options"])):
            named = re.sub(r"(?i)^sign(?: off)? (?:all )?(?:your )?", "", found["command"])
            patterns = commands.named(named.split())
            unless = tuple(commands.with_options(each, options) for each in patterns)
            return Rule("command", commands=patterns, unless=unless) if patterns else None
    return None


def _required_runner(text: str) -> Rule | None:
    """As in "always run pytest through `uv run`". A rule allows the way that it recommends."""
    found = re.fullmatch(r"(?i)(?:run|use|invoke|call) (.+?) (?:with|through|via|using) (.+)", text)
    runners = [each.strip() for each in table("programs")["runners"].split(",")]
    command = commands.typed(found[1].split()) if found else None
    if not found or not command:
        return None
    way = plain(found[2]).removesuffix(" ".join(command)).strip()
    if way not in runners and (way := f"{way} run") not in runners:
        return None
    return Rule("command", commands=(commands.pattern(command),), instead=" ".join([way, *command]))


def _required_form(text: str, demand: Statement) -> Rule | None:
    """To "always use `git pull --rebase`" is never to pull without that option."""
    found = re.fullmatch(r"(?i)(?:use|((?:[a-z-]+ ){1,4})(?:with|using|namely)) (.+)", text)
    command = commands.typed(found[2].split()) if found and demand.firmness > 1 else None
    if not found or not command:
        return None
    plain_words = list(takewhile(lambda word: not commands.is_option(word), command))
    options = command[len(plain_words) :]
    if len(plain_words) < 2 or not options or not all(map(commands.is_option, options)):
        return None
    # "Always check with `git status -s`" leaves the command its other uses.
    if found[1] and stem(plain_words[1]) not in key_of(found[1].split()):
        return None
    return Rule(
        "command",
        commands=(commands.pattern(plain_words),),
        unless=(commands.pattern(command),),
        instead=" ".join(command),
    )
