"""Running the rules where there is no hook: on a command, on staged changes, or on commits."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from refl.enforce import differences
from refl.enforce.calls import ToolCall
from refl.enforce.checked import Checked, Finding
from refl.enforce.in_force import Enforced, InForce
from refl.enforce.matching import breaches
from refl.store.git import Git
from refl.store.repository import current_branch, find_repository
from refl.text import one_line

_OF_FILES = ("content", "path")


def check_command(rules: InForce, command: str, ran: Sequence[str] | None, folder: Path) -> Checked:
    top, git_dir = find_repository(folder) or (folder, None)
    below = "/".join(folder.relative_to(top).parts)
    branch = current_branch(git_dir) if git_dir else None
    call = ToolCall(command, (), str(top), below, None if ran is None else tuple(ran), branch)
    kinds = ("command", *_OF_FILES, *(() if ran is None else ("order",)))
    result, applied = _started(rules.rules, kinds, rules.problems)
    # A line within a here-document is no line of the file.
    result.breaches = [each._replace(line=None) for each in _findings(applied, call)]
    if ran is None:
        orders = [each for each in rules.rules if each.rule.kind == "order"]
        result.notes += [
            f"Lesson {each.id} may apply, depending on what has run: {one_line(each.lesson, 500)}"
            for each in _findings(orders, call._replace(ran=()))
        ]
    if any(each.rule.kind in kinds for each in rules.concerning(call)):
        from refl.enforce.shell.script import script_of

        if unread := script_of(command).unread:
            result.problems.append(f"The command was not checked in full: {unread}.")
    return result


def check_staged(rules: list[Enforced], problems: list[str], git: Git) -> Checked:
    """Of a merge, only what neither side had."""
    staged = git.staged_tree()
    first, *others = (
        check_trees(rules, problems, git, parent, staged)
        for parent in (git.resolve("HEAD"), *git.merging())
    )
    for other in others:
        also_new = set(other.breaches)
        first.breaches = [each for each in first.breaches if each in also_new]
    return first


def check_trees(
    rules: list[Enforced], problems: list[str], git: Git, old: str | None, new: str
) -> Checked:
    """`git` is that of the repository's top. `old` is None before the first commit."""
    result, applied = _started(rules, _OF_FILES, problems)
    changes = differences.outside_stores(git.changed_files(old, new), git.tree(new))
    content_rules = [each.rule for each in applied if each.rule.kind == "content"]
    edits = differences.edits_of(git, changes, content_rules)
    result.files = len(changes)
    found = _findings(applied, ToolCall(edits=tuple(edits)))
    result.breaches = sorted(found, key=lambda each: (each.path or "", each.line or 0))
    return result


def with_paths_as_warnings(result: Checked) -> Checked:
    """A diff cannot tell an agent's edit of a generated file from its generator's."""
    result.breaches = [
        each._replace(action="warn") if each.kind == "path" else each for each in result.breaches
    ]
    return result


def _started(
    rules: list[Enforced], kinds: tuple[str, ...], problems: list[str]
) -> tuple[Checked, list[Enforced]]:
    applied = [each for each in rules if each.rule.kind in kinds]
    others = Counter(each.rule.kind for each in rules if each.rule.kind not in kinds)
    return Checked(problems=[*problems], rules=len(applied), not_applied=others), applied


def _findings(rules: list[Enforced], call: ToolCall) -> list[Finding]:
    found = (
        Finding.of(id, text, rule, breach)
        for id, text, rule, _ in rules
        for breach in breaches(rule, call)
    )
    return list(dict.fromkeys(found))
