"""A forbidden thing and its scope, as a rule. None where a rule cannot say just that."""

from refl.claims.words import stem
from refl.enforce.rule import Action, Rule
from refl.enforce.wording import commands, files
from refl.enforce.wording.knowledge import is_job_of, parted, table
from refl.enforce.wording.objects import Setting
from refl.enforce.wording.order import steps_in
from refl.enforce.wording.things import Scope, Thing

_CHANGE_A_BRANCH = ("git commit", "git push", "git merge", "git reset")


def rule_for(thing: Thing, scope: Scope, setting: Setting) -> Rule | None:
    if thing.kind == "option":
        thing = _with_its_command(thing, scope, setting)
        scope = scope._replace(during=(), purpose=()) if scope.during else scope
    if not _is_its_job(thing, scope):
        return None
    if thing.kind == "command":
        is_of_files = scope.places or scope.exempt_files or not is_job_of(thing, scope.endings)
        return None if is_of_files else _command_rule(_narrowed(thing, scope), scope)
    if scope.options or scope.branches or scope.needs:
        return None
    if thing.kind == "path":
        if scope.places or scope.endings:
            return None
        names = tuple(each for each in scope.exempt if " " not in each)
        unless = thing.unless + scope.exempt_files + names
        # Only the person can tell why a file is changed.
        action: Action = "ask" if scope.is_a_dodge else "deny"
        return Rule("path", action, files=thing.patterns, unless=unless)
    globs = files.globs(scope, thing.endings)
    text = tuple(each for each in thing.patterns if each not in scope.exempt)
    return Rule("content", files=globs, text=text, unless=scope.exempt_files)


def _with_its_command(option: Thing, scope: Scope, setting: Setting) -> Thing:
    """An option that is named alone belongs to a command that is known for it, or to none."""
    recommended = [each.split() for each in setting.recommended]
    known = table("programs")["owners"]
    owners = (
        scope.during
        or known.get(option.patterns[0])
        or [o for words in recommended for word in words for o in known.get(word, ())]
    )
    patterns = (commands.with_options(each, option.patterns) for each in owners)
    return Thing("command", tuple(patterns))


def _is_its_job(thing: Thing, scope: Scope) -> bool:
    """All of grep is meant by "never use grep for searching", but not by "… for logs"."""
    if scope.is_a_dodge:  # a whole program, or a kind of file, has other uses too
        has_an_option = thing.kind == "command" and all(" -" in each for each in thing.patterns)
        is_one_place = thing.kind == "path" and len(thing.patterns) == 1
        if thing.kind != "content" and not has_an_option and not is_one_place:
            return False
    if not scope.purpose and not scope.during:
        return True
    starts = {tuple(each.split()[:2]) for each in scope.during}
    if starts and all(tuple(each.split()[:2]) in starts for each in thing.patterns):
        return True
    return bool(scope.purpose) and is_job_of(thing, scope.purpose)


def _narrowed(thing: Thing, scope: Scope) -> Thing:
    """A ban on "npm for installing" leaves `npm run` alone."""
    for job, uses in table("programs")["uses"].items():
        if (
            stem(job) in scope.purpose
            and not {"script", "run"} & set(scope.purpose)
            and thing.patterns[0] in uses
        ):
            return Thing("command", *parted(uses[thing.patterns[0]]))
    return thing


def _command_rule(thing: Thing, scope: Scope) -> Rule | None:
    patterns = [commands.with_options(each, scope.options) for each in thing.patterns]
    if scope.branches:  # a rebase onto main, or a pull from it, is not done on it
        patterns = [each for each in patterns if each.startswith(_CHANGE_A_BRANCH)]
        if "git merge" in patterns:
            thing = thing._replace(unless=(*thing.unless, "git merge origin/*|upstream/*"))
    if not patterns:
        return None
    unless = list(thing.unless)
    for exempt in map(str.split, scope.exempt):
        is_option = commands.is_option(exempt[0])
        unless += (
            [commands.with_options(p, exempt) for p in patterns]
            if is_option
            else [commands.pattern(exempt)]
        )
    first: list[str] = []
    for phrase in scope.needs:
        if options := commands.options_in(phrase):
            unless += [commands.with_options(each, options) for each in patterns]
        elif steps := steps_in(phrase):
            first += steps
        else:
            return None
    return Rule(
        "order" if first else "command",
        commands=tuple(patterns),
        first=tuple(first),
        unless=tuple(unless),
        branches=scope.branches,
    )
