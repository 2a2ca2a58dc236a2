"""Each shortcut for large stores gives what the long way gives."""

import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refl.recall import indexing
from refl.recall.index import approved_entries
from refl.store import entry, plain_yaml, receipts, workers
from refl.store.layout import Layout
from refl.store.ledger import Ledger
from refl.store.reader import Reader
from support import SHIP_DOCS, git


@given(st.lists(st.from_regex(r'[ab]{1,2}: "?[a1_ .:/@#-]{0,4}"?\n', fullmatch=True), max_size=3))
def test_a_plain_header_means_what_yaml_says(lines):
    if re.fullmatch(entry._PLAIN_HEADER, header := "".join(lines)):
        assert entry._header(header, "a") == (plain_yaml.load(header, "a", as_text=True) or {})


def test_an_index_made_at_once_equals_one_kept_up_to_date(store, keep, land):
    def rows():
        with approved_entries(layout, ledger := Ledger(layout)) as entries:
            found = sorted(each[1:] for each in entries.select())
        ledger.close()
        return found

    layout = Layout.at(store.root)
    rows()
    land(files={"notes.md": "Notes.\n"}), land(SHIP_DOCS + "- One.\n")
    keep("Use pnpm.", user="ann")
    store.rollback(id=keep("Use tabs.").id)
    (store.root / keep("Use ruff.").paths[0]).write_text("Edited by hand.")
    kept = rows()
    (layout.state / indexing.FILE).unlink()
    assert len(kept) == 3
    assert rows() == kept


def test_the_reader_takes_only_ordinary_files(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/file").write_text("x")
    (tmp_path / "a/link").symlink_to("file")
    (tmp_path / "b").symlink_to("a")
    os.mkfifo(tmp_path / "a/pipe")
    found = Reader(tmp_path).read(["a/file", "a", "a/link", "b/file", "a/pipe", "a/none"])
    assert [each for each in found if each[1]] == [("a/file", (b"x", "100644"))]


@pytest.fixture
def forking(monkeypatch):
    monkeypatch.setattr(workers, "_WORTH_IT", 1)
    monkeypatch.setattr(workers, "_BATCH", 1)
    monkeypatch.setattr(workers, "_may_fork", lambda: True)


def test_workers_find_what_one_process_finds(store, keep, request, caplog):
    damaged = [keep(text) for text in ("Use pnpm.", "Use tabs.", "Use ruff.")][1]
    (store.root / receipts.path_of(damaged.id)).write_text("{}")
    alone = store.verify()
    request.getfixturevalue("forking")
    for file in store.root.glob(".refl/local/ledger-*"):
        file.unlink()
    assert store.verify() == alone
    assert len(store.log()) == 2
    assert f"{damaged.id}.json is damaged" in caplog.text


def test_what_a_worker_leaves_undone_is_done_or_raised(forking):
    def job(batch):
        if batch == "c" and os.getpid() != parent:
            os._exit(1)
        if batch == "f":
            raise OSError("no")
        return batch, os.getpid() == parent

    parent = os.getpid()
    with workers.in_batches(job, "abcde") as results:
        assert list(results) == [(each, each in "ce") for each in "abcde"]
    with pytest.raises(OSError, match="no"), workers.in_batches(job, "af") as results:
        list(results)
    with workers.in_batches(lambda _: "x" * 10**6, "abcd"):
        pass  # workers whose results nobody wants must end


@pytest.mark.parametrize(("text", "kind"), [(None, "unapproved"), ("Use yarn.", "modified")])
def test_a_file_that_is_as_an_earlier_receipt_left_it_is_a_hand_edit(store, keep, text, kind):
    first = keep("Use pnpm.")
    file = store.root / first.paths[0]
    earlier = file.read_bytes()
    later = store.remember(text, supersedes=first.id) if text else store.forget(first.id)
    store.approve(later.staged[0].id)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(earlier)
    git(store.root, "add", first.paths[0])
    git(store.root, "commit", "--no-verify", "-m", "Put it back")
    assert [each.kind for each in store.verify().problems] == [kind]
