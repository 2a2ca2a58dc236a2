"""Whatever was stored with a release still opens.

tests/data/store-format-1.tar.gz was written by format 1 and is never made again.
"""

import json
import tarfile
from pathlib import Path

from entries import commit
from hosting import hermes_entries
from refl import Store
from refl.sync import connection
from support import git

DATA = Path(__file__).parent / "data"


def holds(old, new):
    """Whether `new` has all that `old` has."""
    if isinstance(old, dict):
        return all(key in new and holds(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(holds, old, new))
    return old == new


def test_a_store_of_format_1_opens_whole(tmp_path, home, monkeypatch, refl):
    with tarfile.open(DATA / "store-format-1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    root = tmp_path / "store"
    git(root, "init")
    store = Store.open(root)
    commit(store)
    monkeypatch.chdir(root)
    for line, expected in json.loads((tmp_path / "expected.json").read_text()).items():
        assert holds(expected, refl(*line.split(), "--json").json), line
    assert store.verify(allowed_signers=tmp_path / "allowed_signers").ok

    (tmp_path / "hermes").rename(home / ".hermes")
    for record in tmp_path.glob("hermes-*.json"):
        record.write_text(record.read_text().replace("$HOME", str(home)))
        connection.save(root, connection._load(record))
    assert store.sync().hosts == ["hermes"] and len(store.pending()) == 2
    assert not store.approve_each(None).failed
    store.rollback(store.log(path=store.recall("staging port")[0].path)[0].id)
    assert "The staging API is on port 7010." in hermes_entries() and store.verify().ok
