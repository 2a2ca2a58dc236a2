"""Checks on the whole set-up."""

from collections.abc import Generator, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from refl import moving
from refl.enforce.examples import require_examples_hold
from refl.enforce.in_force import in_force
from refl.errors import ReflError
from refl.formats import memory
from refl.learn.budget import Budget, budget_for
from refl.learn.jobs import open_queue
from refl.models import choice, health, library
from refl.models.health import Check
from refl.propose.personal import is_about_a_person
from refl.propose.workspace import Workspace
from refl.store import database_mark, project, settings, together
from refl.store.git import Git
from refl.store.layout import Layout, existing_store
from refl.store.postgres.health import health_of
from refl.sync import health as connections
from refl.text import count

_MOST_NAMED = 20


def examine(store: str | None = None) -> Iterator[Check]:
    root, usable = existing_store(store), None
    values = settings.load(root)
    yield health.attempt("git", lambda: f"commits as {Git(root or Path.cwd()).require_identity()}")
    if root:
        yield Check("store", "ok", f"{root}; `refl verify` checks its files")
        if (yield from _state(Layout.at(root))):
            usable = Layout.at(root)
            yield from _jobs(usable)
        yield from _personal_entries(root)
        yield from connections.check_all(Layout.at(root))
        yield from _rules(_in_view(root, store))
    else:
        yield Check("store", "not-checked", "There is none yet; `refl init` makes one.")
    yield from health.check_all(values)
    yield from _readers(values)
    yield health.attempt("budget", partial(_use_of, budget_for(values["daily_tokens"], usable)))


def _state(layout: Layout) -> Generator[Check, None, bool]:
    """Returns whether it can be read. A database that is not in use yet is left so."""
    is_usable = True
    try:
        if layout.database:
            description, is_usable = health_of(layout, moving.SCHEMAS)
            yield Check("database", "ok", description)
    except ReflError as error:
        is_usable = False
        yield Check("database", "problem", str(error))
    if problem := database_mark.missed(layout) or moving.unmoved(layout):
        yield Check("database", "problem", str(problem))
    return is_usable


def _jobs(layout: Layout) -> Iterator[Check]:
    try:
        with open_queue(layout) as queue:
            failed = queue.counts()["failed"]
    except ReflError as error:
        yield Check("jobs", "problem", str(error))
        return
    if failed:
        told = f"{count(failed, 'published session')} could not be learned; see `refl jobs`."
        yield Check("jobs", "problem", told)


def _personal_entries(root: Path) -> Iterator[Check]:
    """In a project's store, the whole team reads them."""
    if not project.belongs_to_project(root):
        return
    with Workspace(Layout.at(root)) as workspace:
        ledger = workspace.ledger
        entries = {path: ledger.entry(path) for path in ledger.approved(memory.SHARED)}
        ids = [ledger.history(path)[0] for path, e in entries.items() if e and is_about_a_person(e)]
    if ids:
        yield Check(
            "privacy",
            "problem",
            f"The project's store has {count(len(ids), 'entry', 'entries')} that may be personal: "
            f"{', '.join(ids[:_MOST_NAMED])}. To move one: `refl remember TEXT --private`, then "
            "`refl purge ID`, which also says how to clear git's history.",
        )


def _in_view(root: Path, named: str | None) -> list[Layout]:
    both = together.for_person(named)
    return both.existing if both else [Layout.at(root)]


def _rules(layouts: list[Layout]) -> Iterator[Check]:
    """Those that would meet an agent in this folder."""
    found = in_force(layouts, None, Path.cwd())
    rules = found.rules
    yield from (Check("rules", "problem", problem) for problem in found.problems)
    for each in rules:
        try:
            require_examples_hold(each.rule)
        except ReflError as error:
            told = f"{each.id}: {error.problem}. Mend it with `refl enforce {each.id}`."
            yield Check("rules", "problem", told)
    amount = f"{count(len(rules), 'rule')} in force here"
    if not rules:
        yield Check("rules", "ok", "none in force here; `refl enforce ID` gives a lesson one")
    elif hosts := connections.applying_rules(layouts, Path.cwd()):
        yield Check("rules", "ok", f"{amount}, applied by the hook of {', '.join(hosts)}")
    else:
        yield Check(
            "rules",
            "not-checked",
            f"{amount}, but no connected agent has a hook that applies them. "
            "`refl setup` sets one up; `refl check` needs none.",
        )


def _use_of(budget: Budget) -> str:
    """The worker has no terminal, so this is where a person learns that sessions had to wait."""
    waited = "; it ran out today, and sessions had to wait. `daily_tokens` sets it."
    return f"{budget.use()}{waited if budget.ran_out_today() else ''}"


def _readers(values: Mapping[str, Any]) -> Iterator[Check]:
    """The person's answers to the offer of a model, and whether each such model works."""
    in_use = choice.agreed_readers(values)
    answers = {key: values[key] for key in settings.READERS.values() if values[key]}
    for key, name in answers.items():
        if key in in_use:
            yield health.attempt(key, partial(health.gives_known_answer, name, values))
        elif choice.is_off(name) and not library.all_are_off():
            yield Check(key, "not-checked", "You said no; `refl models choose` asks again.")
        else:
            yield Check(key, "not-checked", f"{name}, but another setting or REFL_MODEL decides.")
