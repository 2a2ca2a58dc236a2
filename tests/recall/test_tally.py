import subprocess
import sys

import pytest

from refl import Failed
from refl.recall import counts, events, tally
from refl.store.layout import Layout


@pytest.fixture
def layout(store):
    return Layout.at(store.root)


def totals(layout):
    found = events.of(layout)
    return {e.what: sum(each.times for each in found if each.what == e.what) for e in found}


def test_noting_loads_no_database():
    check = "import sys, refl.recall.tally; sys.exit('sqlite3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_the_log_stays_small_and_loses_nothing(layout, monkeypatch):
    monkeypatch.setattr(tally, "_LONGEST_LOG", 300)
    for _ in range(30):
        tally.note(layout, "served", ["a"], "s\udc80", 5)
        tally.note(layout, "stopped", ["a"], "s", 5)
    assert sum(each.stat().st_size for each in layout.state.glob(tally.LOG)) <= 300
    assert totals(layout) == {"served": 1, "stopped": 30}


def test_a_damaged_line_and_an_interrupted_fold_cost_no_other_count(layout):
    log = layout.state / tally.LOG
    tally.note(layout, "stopped", ["a"], "s")
    log.rename(log.with_suffix(".taken"))
    log.write_bytes(b'\xff\n7\n[1, "stopped", 7]\n[1e999, "stopped", ["a"], ""]\n[1, "sto')
    tally.note(layout, "stopped", ["a"], "s")
    assert totals(layout) == {"stopped": 2}


def test_a_damaged_database_is_named(layout):
    (layout.state / "tally.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(Failed, match="Delete it"):
        events.of(layout)


def test_a_count_that_cannot_be_written_is_told_of(layout, caplog):
    (layout.state / tally.LOG).mkdir()
    tally.note(layout, "served", ["a"], "s")
    assert "was not counted" in caplog.text


def test_two_work_trees_counts_add_up(layout, tmp_path):
    other = layout._replace(moved_state=tmp_path)
    for each in (layout, other):
        tally.note(each, "stopped", ["a"], "s", 5)
        tally.note(each, "served", ["a"], "s", 5)
    counts.of(layout).add({}, events.of(other))
    assert totals(layout) == {"served": 1, "stopped": 2}
