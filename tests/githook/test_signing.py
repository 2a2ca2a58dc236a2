"""Signed receipts, with the real ssh-keygen."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from refl import BadInput, Conflict, Failed, Store
from refl.store import receipts
from support import git, snapshot

LIST = ".refl/allowed_signers"


def new_key(folder, name, passphrase=""):
    """A key, and its line for a list of allowed signers."""
    key = folder / name
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", passphrase, "-f", key], check=True)
    return str(
        key
    ), f'{name}@example.invalid namespaces="refl" {key.with_suffix(".pub").read_text()}'


@pytest.fixture
def signers(store, tmp_path):
    """The committed list, which has the key that approvals are signed with."""
    key, line = new_key(tmp_path, "reviewer")
    store.configure("signing_key", key)
    (store.root / LIST).write_text(line)
    git(store.root, "add", LIST)
    git(store.root, "commit", "-m", "List the signers")
    return store.root / LIST


def kinds(store, signers, **options):
    return [each.kind for each in store.verify(allowed_signers=signers, **options).problems]


def signature_of(store, change):
    (file,) = store.root.glob(f".refl/receipts/*/{change.id}.*.sig")
    return file


def test_approvals_and_rollbacks_are_signed(store, signers, keep, refl):
    store.rollback(keep("Use pnpm.").id)
    report = refl("verify", "--allowed-signers", LIST, "--json").json
    assert report["signers"] == {"reviewer@example.invalid": 2}
    assert git(store.root, "status", "--porcelain") == ""


def test_ssh_keygen_alone_can_check_one(store, signers, keep):
    change = keep("Use pnpm.")
    message = f"{store.settings()['id']}\n{(store.root / receipts.path_of(change.id)).read_text()}"
    command = ["ssh-keygen", "-Y", "verify", "-n", "refl", "-I", "reviewer@example.invalid"]
    files = ["-f", signers, "-s", signature_of(store, change)]
    subprocess.run([*command, *files], input=message, text=True, check=True)


def test_signatures_survive_a_rebase_a_squash_and_a_shallow_clone(store, signers, keep, tmp_path):
    git(store.root, "switch", "-c", "side")
    keep("Use pnpm.")
    git(store.root, "switch", "main")
    keep("Use tabs.")
    git(store.root, "rebase", "main", "side")
    git(store.root, "switch", "main")
    git(store.root, "merge", "--squash", "side")
    git(store.root, "commit", "-m", "Squash")
    git(tmp_path, "clone", "--depth=1", "-c", "core.autocrlf=true", store.root.as_uri(), "clone")
    report = Store.open(tmp_path / "clone").verify(allowed_signers=tmp_path / "clone" / LIST)
    assert (report.problems, report.receipts) == ([], 2)


def test_a_rewritten_receipt_loses_its_signature(store, signers, keep):
    change = keep("Use pnpm.")
    forged = replace(change, approval=change.approval._replace(reviewer="Someone else"))
    for path, data in receipts.render(forged).items():
        (store.root / path).write_bytes(data)
    git(store.root, "commit", "-am", "Forge")
    assert store.verify().ok
    assert kinds(store, signers) == ["bad-signature"]


def test_a_signed_change_cannot_move_to_another_store(store, signers, keep, tmp_path):
    keep("Use pnpm.")
    other = Store.init(tmp_path / "other")
    for folder in ("memories", ".refl/receipts"):
        shutil.copytree(store.root / folder, other.root / folder, dirs_exist_ok=True)
    git(other.root, "add", ".")
    git(other.root, "commit", "-m", "Copy")
    assert kinds(other, signers) == ["bad-signature"]


@pytest.mark.parametrize("junk", [b"", b"a\n\xff=\nb"])
def test_a_damaged_signature_is_no_signature(store, signers, keep, junk):
    signature_of(store, keep("Use pnpm.")).write_bytes(junk)
    git(store.root, "commit", "-am", "Damage")
    assert kinds(store, signers) == ["bad-signature"]


@pytest.mark.parametrize("linked", [False, True])
def test_a_branch_cannot_list_its_own_key(store, signers, keep, tmp_path, linked):
    git(store.root, "switch", "-c", "side")
    key, line = new_key(tmp_path, "stranger")
    store.configure("signing_key", key)
    if linked:
        signers.unlink()
        signers.symlink_to(tmp_path / "list")
    signers.write_text(line)
    git(store.root, "commit", "-am", "Let me in")
    keep("Use npm.")
    assert kinds(store, signers) == []
    assert kinds(store, signers, base="main") == ["bad-signature"]
    with pytest.raises(BadInput, match="cannot supply its own"):
        store.verify(base="main^", allowed_signers=signers)


def test_older_receipts_are_signed_afterwards(store, ship_docs, signers, refl, tmp_path):
    options = ("verify", "--base", "HEAD", "--allowed-signers", LIST)
    assert "--sign" in refl(*options, code=1).out
    assert "Signed 1 receipt." in refl(*options, "--sign").out
    assert store.sign() == store.sign(signers) == []

    key, line = new_key(tmp_path, "successor")
    store.configure("signing_key", key)
    signers.write_text(line)
    assert kinds(store, signers) == ["bad-signature"]
    assert len(store.sign(signers)) == 1
    assert kinds(store, signers) == []
    assert store.verify(base="HEAD^").ok


def test_nothing_is_signed_unasked_or_in_a_store_that_does_not_verify(store, ship_docs, signers):
    assert store.sign(confirm=lambda changes: False) == []
    ship_docs.unlink()
    with pytest.raises(Conflict, match="Nothing was signed"):
        store.sign()


def test_a_locked_key_stops_an_approval_but_no_rollback(store, signers, keep, refl, tmp_path):
    approved = keep("Use pnpm.")
    store.configure("signing_key", new_key(tmp_path, "locked", "a passphrase")[0])
    (change,) = store.remember("Use tabs.").staged
    before = snapshot(store)
    assert "ssh-add" in refl("approve", change.id, code=4).err
    assert snapshot(store) == before
    assert "unsigned" in refl("rollback", "--id", approved.id).err
    assert kinds(store, signers) == ["unsigned"]


def test_without_ssh_keygen_nothing_counts_as_checked(store, signers, keep, tmp_path, monkeypatch):
    keep("Use pnpm.")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with pytest.raises(Failed, match="OpenSSH"):
        store.verify(allowed_signers=signers)


def test_an_interrupted_approval_keeps_its_signature(store, signers):
    (change,) = store.remember("Use pnpm.").staged
    crash = (
        "import os, refl.store.journal as journal, refl\n"
        "journal._Landing.write_receipt = lambda self: os._exit(9)\n"
        f"refl.Store.open().approve('{change.id}')"
    )
    assert subprocess.run([sys.executable, "-c", crash]).returncode == 9
    store.configure("signing_key", None)
    assert store.verify(allowed_signers=signers).signers == {"reviewer@example.invalid": 1}
