import json

import pytest

from refl import BadInput
from refl.enforce.describing import described
from refl.enforce.examples import require_examples_hold, with_examples
from refl.enforce.reading import as_json, rules_of
from refl.enforce.rule import Example
from refl.store.entry import Entry, entry_bytes, read_entry
from written_rules import rule

RULES = [
    rule("command", commands="git push --force|-f", instead="git push --force-with-lease"),
    rule("command", commands=["* | cat", "HUSKY=0 *"], action="warn"),
    rule("command", commands="pytest", unless="pytest *"),
    rule("order", commands="git push", first=["make lint", "npm test"], action="ask"),
    rule("path", files=["db/[0-9]*.{sql,py}", "~/.ssh/"], unless="*.md"),
    rule("path", files="**", unless="docs/"),
    rule("content", text="print(", files="src/**/*.py"),
    rule("content", text="// TODO"),
]


@pytest.mark.parametrize("written", RULES)
def test_a_rule_gets_examples_that_hold_and_survives_its_file(written):
    made = with_examples(written)
    assert made.stops and made.allows
    require_examples_hold(made)
    entry = read_entry(entry_bytes(Entry("A lesson.", enforce=as_json([made]))), "a.md")
    assert rules_of(entry.enforce) == [made]


def test_no_rules_are_no_field():
    assert rules_of(None) == []
    assert as_json([]) is None


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ("npm", "must be a mapping"),
        ({"commands": "npm"}, "no `kind`"),
        ({"kind": ["command"]}, "unknown kind"),
        ({"kind": "command", "comands": "npm"}, "unknown key 'comands'"),
        ({"kind": "command", "commands": "npm", "action": "block"}, "unknown action"),
        ({"kind": "order", "commands": "git push"}, "needs `first`"),
        ({"kind": "path", "files": "a", "text": "b"}, "has no `text`"),
        ({"kind": "command", "commands": "*"}, "every command"),
        ({"kind": "command", "commands": "npm|* *"}, "every command"),
        ({"kind": "command", "commands": "npm|"}, "nothing on one side"),
        ({"kind": "command", "commands": "a && b"}, "shell syntax"),
        ({"kind": "command", "commands": "--force"}, "starts with an option"),
        ({"kind": "command", "commands": "^npm\\s+i"}, "regular expression"),
        ({"kind": "command", "commands": [{"a": "b"}]}, "not text"),
        ({"kind": "command", "commands": "a" * 201}, "over 200 characters"),
        ({"kind": "command", "commands": ["a"] * 51}, "over 50 items"),
        ({"kind": "command", "commands": "a", "stops": {"adds": "a"}}, "`command` or `file`"),
        ({"kind": "content", "text": [" "]}, "empty item"),
        ({"kind": "path", "files": "**/*"}, "every file"),
        ({"kind": "path", "files": "!a"}, "`unless`"),
        ({"kind": "path", "files": "../a"}, "project's top"),
        ({"kind": "path", "files": "{a,b}" * 40}, "alternatives"),
        ([{"kind": "path", "files": "a"}] * 21, "over 20 rules"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(given, problem):
    with pytest.raises(BadInput, match=problem):
        rules_of(json.dumps(given))


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"stops": "yarn"}, "does not stop its own example, `yarn`"),
        ({"allows": "npm ls"}, "stops what it should allow, `npm ls`"),
        ({"unless": "npm"}, "No call was found"),
    ],
)
def test_an_example_that_does_not_hold_is_refused(fields, problem):
    with pytest.raises(BadInput, match=problem):
        require_examples_hold(rule("command", commands="npm", **fields))


def test_the_advice_is_the_near_miss():
    assert with_examples(RULES[0]).allows == Example("git push --force-with-lease")


def test_plain_words():
    assert described(RULES[3]) == (
        "Asks before running `git push` unless `make lint` and `npm test` have run since the "
        "last edit."
    )
    assert described(RULES[5]) == "Stops changes to `**`, except `docs/`."
