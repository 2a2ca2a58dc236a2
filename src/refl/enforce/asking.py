"""Whether the person's own prompt asks for the very thing that a rule stops."""

import re
from itertools import pairwise

from refl.enforce.calls import Breach
from refl.enforce.implied import is_needed_for, may_be_consent
from refl.enforce.patterns import Stage, stages_of
from refl.enforce.requests import Clause, clauses_of, words_of
from refl.enforce.rule import Rule
from refl.enforce.wildcards import fits, landmarks

Names = set[str]  # any one of which names a thing

# Asking for one of these does not choose the program: "install lodash" is no request for npm.
_ROUTINE = {"install", "add", "run", "test", "build", "start", "ci", "exec", "update", "remove"}
_RUNS = {"use", "run", "do", "try", "execute", "make", "create", "open", "call", "perform"}
_FILLING = {"a", "an", "the", "new", "plain", "bare", "one", "git", "using", "with", "commit"}
_BY_MEANS_OF = {"with", "using", "via", "through"}
_CHANGES = {
    *("add", "edit", "change", "modify", "update", "patch", "fix", "write", "rewrite", "delete"),
    *("remove", "rename", "move", "create", "put", "set", "bump", "touch", "replace", "append"),
}
_ADDS = {"add", "use", "put", "insert", "write", "include", "import", "call", "throw", "sprinkle"}
_READ_FROM = {"like", "from", "match", "matches", "see", "against", "uses", "imports", "calls"}
_SKIPS = {"skip", "skipping", "bypass", "bypassing"}
_SPOKEN = {
    "-f": {"force"},
    "-D": {"force"},
    "-g": {"global", "globally"},
    "--global": {"globally"},
    "--no-verify": {"no-verify", "skip-hooks"},
    "--force": {"forcefully"},
}


def is_asked_for(rule: Rule, breach: Breach, prompt: str, lesson: str = "") -> bool:
    """The last clause that asks for it or forbids it decides. `lesson` is the rule's own text."""
    if may_be_consent(prompt, lesson):
        return True
    clauses = clauses_of(prompt)
    if rule.kind == "order":
        return _waives(rule, clauses)
    # "Commit this" does not ask for a commit on main.
    if rule.branches and not any(
        fits(one, word) for one in rule.branches for word in re.findall(r"[\w/-]+", prompt)
    ):
        return False
    stages = _concerned(rule, breach) if rule.kind == "command" and clauses else []
    for clause in reversed(clauses):
        if rule.kind == "command":
            is_about = any(_orders(stage, rule, breach, clause) for stage in stages)
            # "Open a PR against main" needs a commit, but none on main.
            is_about |= not rule.branches and any(is_needed_for(one, clause) for one in stages)
        elif rule.kind == "path":
            is_about = _changes(rule, breach.path or "", clause)
        else:
            is_about = _adds(rule, breach, clause)
        if is_about:
            return not clause.forbids
    return False


def _concerned(rule: Rule, breach: Breach) -> list[Stage]:
    from refl.enforce.commands import matches
    from refl.enforce.shell.script import script_of

    commands = script_of(breach.what).commands
    met = (one for one in rule.commands if any(matches(one, command) for command in commands))
    return [stages_of(pattern)[-1] for pattern in met]


def _orders(stage: Stage, rule: Rule, breach: Breach, clause: Clause) -> bool:
    used = set(breach.what.split())
    program = _names(stage.programs, used) if stage.programs != ("*",) else set()
    needed = [_names(word, used) for word in stage.words if word != ("*",)]
    needed += [_names((setting,), used) for setting in stage.settings]
    verb = needed[0] if stage.words and stage.words[0][0][:1].isalpha() else set()
    if verb & _ROUTINE and "git" not in program:
        needed[0] = program
    elif program and not (verb and (not rule.instead or program & {"git", "gh"})):
        needed.append(program)
    words = clause.words
    if words[0] == "use" and needed[1:] and needed[0] == verb:
        del needed[0]  # "use --force" leaves no doubt about the rest
    if not needed or not all(names.intersection(words) for names in needed):
        return False
    known = program.union(*needed, verb)
    lead = words[1:] if words[0] in _RUNS else words
    head = next((word for word in lead if word in known or word not in _FILLING), "")
    by_means = any(a in _BY_MEANS_OF and b in known for a, b in pairwise(words))
    return head in known or (by_means and words[0] not in ("replace", "swap", "compare"))


def _names(alternatives: tuple[str, ...], used: set[str]) -> Names:
    """Of `main|master`, only the one that the command has."""
    is_option = any(one.startswith("-") for one in alternatives)
    chosen = alternatives if is_option else used.intersection(alternatives) or alternatives
    names = {word for one in chosen for word in words_of(one.replace("*", ""))[-1:]}
    return names.union(*(_SPOKEN.get(one, ()) for one in chosen))


def _waives(rule: Rule, clauses: list[Clause]) -> bool:
    """Only "push without running lint" asks to leave out the checks, and not "push it"."""
    checks = {"checks"}
    for stage in (stages_of(pattern)[-1] for pattern in rule.first):
        words = [one for word in (stage.programs, *stage.words) for one in word]
        checks.update(re.findall(r"[a-z]{3,}", " ".join(words).lower()))
    checks -= {"make", "run"}
    checks |= {"test"} if checks & {"pytest", "jest", "vitest", "rspec"} else set()
    checks |= {"lint"} if checks & {"ruff", "eslint", "clippy", "flake"} else set()
    for clause in reversed(clauses):
        if any(word.startswith(tuple(checks)) for word in clause.words):
            skips = not _SKIPS.isdisjoint(clause.words)
            is_about_running = clause.words[0] in _RUNS | {"running", "bother", "the", *checks}
            return skips != clause.forbids and (skips or is_about_running)
    return False


def _changes(rule: Rule, path: str, clause: Clause) -> bool:
    path = path.lower()
    marks = {mark.lower() for glob in rule.files for mark in landmarks(glob)}
    folders = marks.intersection(path.split("/")[:-1])
    words = [word.rstrip("/") for word in clause.words]
    for before, word in pairwise(words):
        is_file = ("." in word or "/" in word) and f"/{word.removeprefix('./')}/" in f"/{path}/"
        if before in _READ_FROM:
            break
        if is_file or word in folders or word == path:
            return words[0] in _CHANGES
    return False


def _adds(rule: Rule, breach: Breach, clause: Clause) -> bool:
    said, line = f" {' '.join(clause.words)} ", f" {' '.join(words_of(breach.what))} "
    for text in rule.text:
        name = " ".join(words_of(text))
        if name and name in line and (f" {name} " in said or f" {name}s " in said):
            before = said.partition(f" {name}")[0].split()
            if not before or before[-1] in _BY_MEANS_OF:
                return True
            return before[0] in _ADDS and {"for", "against", "about", "of"}.isdisjoint(before)
    return False
