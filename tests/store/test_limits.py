"""Past a limit refl refuses clearly, and within 500 MB."""

import subprocess
import sys

import pytest

from refl import BadInput
from refl.store import limits
from support import SHIP_DOCS, snapshot, write_skill

BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30)
)
DEEP = "a: " + "[" * 100_000 + "]" * 100_000 + "\n"


def capped(*args, code=2, stdin=None):
    line = ["sh", "-c", 'ulimit -d 500000; exec "$@"', "sh", sys.executable, "-m", "refl"]
    done = subprocess.run([*line, *map(str, args)], capture_output=True, text=True, stdin=stdin)
    assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
    return done.stdout + done.stderr


def enormous(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.truncate(520 * 2**20)
    return path


@pytest.mark.parametrize("name", ["SKILL.md", "assets/big.bin"])
def test_a_huge_file_in_a_skill(store, tmp_path, name):
    folder = write_skill(tmp_path / "draft")
    enormous(folder / name)
    assert "MiB" in capped("propose", folder) and not store.pending()


def test_huge_files_elsewhere(store, tmp_path):
    with enormous(tmp_path / "big").open() as big:
        assert "256 KiB" in capped("remember", "-", stdin=big)
    enormous(store.root / ".refl/local/inbox/0123456789ab.json")
    assert "limit" in capped("pending", code=0)
    enormous(store.root / "memories/shared/big.md")
    assert "big.md was never approved" in capped("verify", code=1)
    assert "MiB" in capped("adopt")
    enormous(store.root / "refl.yaml")
    assert "1 MiB" in capped("status")


@pytest.mark.parametrize("text", [BOMB, DEEP, "a: &a [*a]\n"], ids=["aliases", "deep", "loop"])
def test_yaml(store, tmp_path, text):
    draft = write_skill(tmp_path / "draft", SHIP_DOCS.replace("---\n", f"---\n{text}", 1))
    (store.root / "memories/shared").mkdir()
    (store.root / "memories/shared/a.md").write_text(f"---\n{text}---\nText.\n")
    said = [capped("propose", draft), capped("adopt")]
    (store.root / "refl.yaml").write_text(f"format: 1\n{text}")
    assert all("aliases" in each or "nested over 50" in each for each in [*said, capped("pending")])


def test_deep_folders(store, tmp_path):
    assert "32" in capped("propose", write_skill(tmp_path / "d", files={"a/" * 200 + "b": "x"}))


def test_a_full_queue_refuses_more_and_can_still_be_worked(store, keep, monkeypatch):
    kept = keep("Use pnpm.")
    monkeypatch.setattr(limits, "QUEUE", 2)
    first, _ = (store.remember(text).staged[0] for text in ("One rule.", "Another thing."))
    before = snapshot(store)
    with pytest.raises(BadInput, match="2 changes"):
        store.remember("A third.")
    assert snapshot(store) == before and store.rollback(kept.id).change
    store.approve(store.edit(first.id, "One better rule.").staged[0].id)
    assert store.remember("A third.").staged
