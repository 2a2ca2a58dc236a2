"""Ways of saying one rule, for each kind. The lessons and calls are model-written."""

import pytest

from refl.enforce.examples import call_of
from refl.enforce.matching import breach
from refl.enforce.rule import Example
from refl.enforce.wording import rules_for


def adding(code, file="src/a.ts"):
    return Example(file=file, adds=code)


# A breach, a near miss, and the lessons that tell them apart.
COMMANDS = [
    (
        Example("pytest -q | tail -5"),
        Example("git log | tail -5"),
        "Don't pipe test output to tail.",
        "Never pipe the output of `pytest` through head or tail.",
    ),
    (
        Example("git commit -n -m x"),
        Example("git commit -m x"),
        "We have pre-commit hooks. Never skip them.",
    ),
    (
        Example("git commit -m x"),
        Example("git commit -m \"$(cat <<'E'\nx\n\nCo-Authored-By: A <a@example.com>\nE\n)\""),
        "List yourself as co-author in every commit.",
    ),
    (
        Example("git add .env.local"),
        Example("git add .env.web.example"),
        "Don't commit `.env` files.",
        "Never let `.env*` get committed.",
    ),
    (
        Example("curl https://api.github.com/user"),
        Example("curl localhost:8080"),
        "I told you, never use curl for GitHub.",
    ),
]
ORDERS = [
    (
        Example("helm upgrade web ."),
        Example("helm upgrade web .", ran=("helm lint",)),
        "`helm lint` must come before `helm upgrade`.",
        "`helm upgrade` should always follow `helm lint`.",
        "Each time you run `helm upgrade`, run `helm lint` beforehand.",
        "If you're about to run `helm upgrade`, run `helm lint` first.",
        "Run `helm lint`, then `helm upgrade`, not the other way around.",
        "Run `helm upgrade` only after running `helm lint`.",
    ),
]
CONTENT = [
    (
        adding("process.env.A"),
        adding("process.env.A", "src/env.ts"),
        "Only `src/env.ts` may read `process.env`.",
        "`process.env` is allowed only in `src/env.ts`.",
        "`process.env` should only be used in `src/env.ts`.",
    ),
    (
        adding("console.log(1)"),
        adding("console.log(1)", "scripts/a.ts"),
        "`console.log` has no place in `src/`.",
        "`console.log` must not appear in `src/`.",
        "Make sure there are no `console.log` calls in `src/`.",
        "`console.log` is fine in `scripts/`, but not in `src/`.",
    ),
    (
        adding("console.log(1)"),
        adding("logger.info(1)"),
        "Stop littering the code with console.log.",
        "Never commit code containing `console.log`.",
    ),
    (
        adding("jest.mock('a')", "tests/e2e/a.ts"),
        adding("jest.mock('a')", "tests/unit/a.ts"),
        "Don't use `jest.mock` in tests under `tests/e2e/`.",
    ),
    (adding("a!.b"), adding("a !== !b"), "No non-null assertions in this TypeScript project."),
    (adding("get('127.0.0.1')"), adding("get(host)"), "Never hardcode 127.0.0.1 in `src/`."),
    (
        adding("from os import path", "a.py"),
        adding("from os import environ", "a.py"),
        "Don't import os.path.",
    ),
]
PATHS = [
    (
        adding("x", "api/spec.yaml"),
        adding("x", "web/app.yaml"),
        "Never edit the OpenAPI spec at `api/spec.yaml`.",
        "Don't touch the `spec.yaml` contract file.",
        "Leave `api/` as it is.",
        "Keep `api/` untouched.",
        "Nobody edits `api/spec.yaml` by hand.",
        "Don't write files into `api/`.",
        "Don't go changing files located in the `api` submodule.",
        "I maintain `api/spec.yaml` myself, so don't touch it.",
        "`api/` is build output. Edit the sources instead.",
    ),
    (adding("x", "de.po"), adding("x", "po.py"), "Don't modify files with a `.po` extension."),
    (adding("x", ".prettierrc"), adding("'.prettierrc'"), "Don't add a `.prettierrc`."),
]


@pytest.mark.parametrize(
    ("lesson", "breaks", "misses"),
    [
        (lesson, breaks, misses)
        for breaks, misses, *lessons in COMMANDS + ORDERS + CONTENT + PATHS
        for lesson in lessons
    ],
)
def test_each_wording_stops_the_breach_and_not_the_near_miss(lesson, breaks, misses):
    rules = rules_for(lesson)
    assert any(breach(rule, call_of(breaks)) for rule in rules)
    assert not any(breach(rule, call_of(misses)) for rule in rules)
