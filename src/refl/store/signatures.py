"""SSH signatures on receipts. Each is a file beside its receipt, so it can be added later.

A signature covers the store's id and the receipt as refl wrote it, which holds the hashes of the
files and of the detail file. It names no commit, and so survives a squash or a rebase.
"""

import base64
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from refl.errors import BadInput, Failed
from refl.store import files, receipts
from refl.store.files import Content, sha256
from refl.store.git import Git
from refl.text import count, one_line

NAMESPACE = "refl"


def sign(key: str, store_id: str | None, receipts_by_id: dict[str, bytes]) -> dict[str, bytes]:
    """The signature files, by path. All are made in one run, so a passphrase is asked for once."""
    file = Path(key).expanduser()
    if not file.is_file():
        raise BadInput(
            f"The signing key {file} is not a file", "Name one with `refl config signing_key PATH`."
        )
    with tempfile.TemporaryDirectory() as scratch:
        for id, receipt in receipts_by_id.items():
            Path(scratch, id).write_bytes(_message(store_id, receipt))
        command = ["sign", "-n", NAMESPACE, "-f", str(file.absolute()), *receipts_by_id]
        done = _ssh_keygen(command, scratch)
        made = {id: Path(scratch, f"{id}.sig") for id in receipts_by_id}
        if done.returncode or not all(each.exists() for each in made.values()):
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise Failed(
                f"ssh-keygen could not sign with {file}: {one_line(said, 200)}",
                "Check `signing_key`; add a key that has a passphrase with `ssh-add`.",
            )
        signatures = {id: each.read_bytes() for id, each in made.items()}
    return {receipts.signature_path_of(id, _key_of(data)): data for id, data in signatures.items()}


def commit(root: Path, made: dict[str, bytes]) -> None:
    """Write and commit signature files. The caller holds the lock."""
    for path, data in made.items():
        files.write(root / path, data, locked=True)
    if made:
        contents = {path: Content(data) for path, data in made.items()}
        Git(root).commit(contents, f"Sign {count(len(made), 'receipt')}\n")


def of_receipt(root: Path, id: str) -> list[bytes]:
    receipt = root / receipts.path_of(id)
    paths = (each.relative_to(root).as_posix() for each in receipt.parent.glob(f"{id}.*.sig"))
    return [content.data for path in sorted(paths) if (content := files.read(root, path))]


def signers(
    root: Path, store_id: str | None, ids: Iterable[str], allowed: bytes
) -> dict[str, str | None]:
    """For each receipt, an allowed signer whose signature on it holds, if there is one."""
    principals: dict[str, list[str]] = {}

    def signer(id: str) -> str | None:
        receipt = (root / receipts.path_of(id)).read_bytes()
        if (name := signer_of(id, receipt)) is None:
            with suppress(BadInput):  # a formatter may have rewritten it since it was signed
                if (written := receipts.as_written(id, receipt)) != receipt:
                    return signer_of(id, written)
        return name

    def signer_of(id: str, receipt: bytes) -> str | None:
        message = _message(store_id, receipt)
        for signature in of_receipt(root, id):
            Path(scratch, id).write_bytes(signature)
            common, key = ["-f", "allowed", "-s", id], _key_of(signature)
            if not principals.get(key):
                found = _ssh_keygen(["find-principals", *common], scratch).stdout
                principals[key] = found.decode(errors="replace").splitlines()
            for name in principals[key]:
                command = ["verify", "-n", NAMESPACE, "-I", name, *common]
                if _ssh_keygen(command, scratch, message).returncode == 0:
                    return name
        return None

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        Path(scratch, "allowed").write_bytes(allowed)
        wanted = sorted(ids)
        return dict(zip(wanted, pool.map(signer, wanted), strict=True))


def _message(store_id: str | None, receipt: bytes) -> bytes:
    # With the id, what someone approved in one store cannot be copied into another.
    return f"{store_id or ''}\n".encode() + receipt


def _key_of(signature: bytes) -> str:
    """A short hash of the public key in a signature, which names that signer's file."""
    try:
        blob = base64.b64decode(b"".join(signature.splitlines()[1:-1]))
    except ValueError:
        return ""
    # "SSHSIG", a four-byte version, then the key with its four-byte length.
    return sha256(blob[14 : 14 + int.from_bytes(blob[10:14])])[:8]


def _ssh_keygen(
    args: list[str], folder: str, stdin: bytes | None = None
) -> subprocess.CompletedProcess[bytes]:
    if not shutil.which("ssh-keygen"):
        raise Failed("ssh-keygen was not found", "Install OpenSSH 8.2 or later and put it on PATH.")
    # Only in a terminal may it ask for a passphrase; a new session has none to ask on.
    may_ask = args[0] == "sign" and sys.stdin is not None and sys.stdin.isatty()
    return subprocess.run(
        ["ssh-keygen", "-Y", *args],
        cwd=folder,
        input=None if may_ask else stdin or b"",
        capture_output=True,
        start_new_session=not may_ask,
    )
