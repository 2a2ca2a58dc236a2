"""Reading the rules out of a store's approved memories, for their cache."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from refl.enforce.implied import implying_words, waits_to_be_asked
from refl.enforce.matching import clues
from refl.enforce.patterns import choices_in
from refl.enforce.reading import rules_of
from refl.enforce.rule import Rule
from refl.enforce.rule_cache import Cache, Row
from refl.enforce.wildcards import landmarks
from refl.errors import ReflError
from refl.formats import memory
from refl.recall.index import with_sound_caches
from refl.recall.joined import Joined, with_joined
from refl.store import receipts
from refl.store.entry import Entry, read_entry
from refl.store.layout import RECEIPTS, Layout
from refl.store.ledger import Ledger, Written

_WAIVING = "skip bypass check lint test"  # a person need not name what an order wants first


def caught_up(layout: Layout, old: Cache) -> Cache:
    """It reads only what has changed. A store that cannot be read leaves the other in force."""

    def attempt() -> Cache:
        with closing(Ledger(layout)) as ledger:
            return _caught_up(layout, ledger, old)

    try:
        return with_sound_caches(layout, attempt)
    except (ReflError, OSError, sqlite3.Error) as error:
        problem = f"No rule of {layout.root} is in force, since it cannot be read: {error}"
        return Cache.of([Row(RECEIPTS, problem)], "", [RECEIPTS])


def team_has(layouts: Sequence[Layout], paths: Iterable[str], folder: Path) -> list[str]:
    def among(joined: Joined) -> list[str]:
        return [path for path in sorted(paths) if any(map(joined.team_has, joined.own_at(path)))]

    return with_joined(layouts, None, folder, among)


def _caught_up(layout: Layout, ledger: Ledger, old: Cache) -> Cache:
    position, touched = ledger.position(), ledger.touched_since(old.position)
    due: Iterable[tuple[str, Written | None]]
    if touched is None:
        rows, due = [], ledger.every_file()
    else:
        again = {*touched, *old.unread}
        rows, due = [row for row in old.rows if row.path not in again], dict.fromkeys(again).items()
    unread = {}
    for path, written in due:
        try:
            rows += _rows_at(path, ledger, written)
        except ReflError as error:
            unread[path] = f"Any rule in {path} is not in force: {error}"
    for id in _damaged_receipts(layout, ledger):
        unread[receipts.path_of(id)] = (
            f"Any rule that {id} approved is not in force, since its receipt is damaged. "
            "`refl verify` says how."
        )
    rows += [Row(path, problem) for path, problem in unread.items()]
    return Cache.of(sorted(rows, key=lambda row: row.path), position, sorted(unread))


def _damaged_receipts(layout: Layout, ledger: Ledger) -> set[str]:
    if not (unknown := receipts.ids(layout.root) - set(ledger.ids())):
        return unknown
    return {id for id in unknown if not _is_sound(layout, id)}  # or it has only just arrived


def _is_sound(layout: Layout, id: str) -> bool:
    try:
        receipts.load(layout.root, id, detail=False)
    except ReflError:
        return False
    return True


def _rows_at(path: str, ledger: Ledger, written: Written | None) -> list[Row]:
    if not memory.folder_of(path) or not (written := written or ledger.written(path)):
        return []
    id, _, content = written
    if b"enforce" not in content.data.lower():  # spares most entries the YAML parser
        return []
    return list(_rows_of(path, id, read_entry(content.data, path)))


def _rows_of(path: str, id: str, entry: Entry) -> Iterator[Row]:
    """One by one, so that a broken rule leaves the same lesson's others in force."""
    given = json.loads(entry.enforce or "[]")
    scope = id, entry.project, entry.expires
    for each in given if isinstance(given, list) else [given]:
        try:
            rules = rules_of(json.dumps([each]))
        except ReflError as error:
            cause = error.problem.rstrip(".")
            told = f"A rule of {id} is not in force: {cause}. Mend it with `refl enforce {id}`."
            yield Row(path, told, *scope)
            continue
        for rule in rules:
            row = Row(path, json.dumps([entry.text, rule]), *scope, rule.kind)
            yield _with_signs(row, rule)._replace(waits_to_be_asked=waits_to_be_asked(entry.text))


def _with_signs(row: Row, rule: Rule) -> Row:
    marks = [mark for glob in rule.files for mark in landmarks(glob)]
    firsts = tuple(one for step in rule.first for one in choices_in(step))
    named = (*rule.commands, *firsts, *rule.files, *rule.text)
    named += (_WAIVING if rule.first else implying_words(rule.commands),)
    return row._replace(
        clues=clues(rule),
        first_clues=clues(Rule("command", commands=firsts)) if firsts else (),
        landmarks=marks or ([""] if rule.kind == "content" else []),
        words=" ".join(dict.fromkeys(re.findall(r"[^\W_]{2,}", " ".join(named).lower()))),
    )
