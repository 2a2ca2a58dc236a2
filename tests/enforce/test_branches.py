import pytest

from refl.enforce.calls import ToolCall
from refl.enforce.describing import described
from refl.enforce.examples import require_examples_hold, with_examples
from refl.enforce.matching import breach
from refl.enforce.reading import as_json, rules_of
from refl.errors import BadInput
from written_rules import rule

TRUNK = rule("command", commands=["git commit", "git push"], branches=["main", "release/*"])


@pytest.mark.parametrize(
    ("branch", "command", "is_stopped"),
    [
        ("main", "git add a && git commit -m x", True),
        ("release/2", "git commit", True),
        ("main", "cd /repo && git commit -C HEAD", True),
        ("main", "git checkout -- a.py && git commit", True),
        ("topic", "git checkout main && git merge topic && git push", True),
        ("main", "git push -u origin HEAD", True),
        (None, "git push origin topic:main", True),
        ("topic", "git commit -m main", False),
        (None, "git commit", False),
        ("main", "git checkout -b fix && git commit && git push", False),
        ("main", "git switch -c fix main; git commit", False),
        ("main", "git switch - && git commit", False),
        ("main", "git checkout $B && git commit", False),
        ("main", "gh pr checkout 4 && git commit", False),
        ("main", "cd src && git checkout -b fix && cd .. && git commit", False),
        ("topic", "git checkout main -- a.py && git commit", False),
        ("topic", "git checkout main a.py && git commit", False),
        ("main", "git push origin topic", False),
        ("main", "git push --tags", False),
        ("main", "git -C ../wiki commit", False),
        ("main", "cd .worktrees/fix && git commit", False),
    ],
)
def test_a_rule_holds_only_where_the_branch_is_known_to_be_its_own(branch, command, is_stopped):
    assert bool(breach(TRUNK, ToolCall(command, top="/repo", branch=branch))) == is_stopped


def test_such_a_rule_is_described_and_has_examples():
    made = with_examples(TRUNK)
    require_examples_hold(made)
    assert (made.stops.branch, made.allows.branch) == ("main", "topic")
    assert rules_of(as_json([made])) == [made]
    assert described(made).endswith("`git push` on the branch `main` or `release/*`.")


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"kind": "path", "files": "a", "branches": "main"}, "has no `branches`"),
        ({"kind": "command", "commands": "git push", "branches": "a|b"}, "not one branch"),
        ({"kind": "command", "commands": "npm or yarn"}, "only between two patterns"),
        ({"kind": "order", "commands": "git push", "first": "pytest or"}, "only between"),
    ],
)
def test_what_could_never_fire_is_refused(fields, problem):
    with pytest.raises(BadInput, match=problem):
        rule(**fields)


@pytest.mark.parametrize(
    ("command", "is_stopped"),
    [
        ("cd src && git commit", True),
        ("git -C ../wiki commit", False),
        ("cd /a; git commit", False),
    ],
)
def test_another_repository_needs_none_of_the_projects_checks(command, is_stopped):
    order = rule("order", commands="git commit", first="pytest")
    assert bool(breach(order, ToolCall(command, top="/repo", ran=()))) == is_stopped
