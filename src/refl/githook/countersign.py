"""Signing receipts after the fact: those from before signing began, or by a key since removed."""

from collections.abc import Callable
from pathlib import Path

from refl.errors import BadInput, Conflict
from refl.githook.audit import audit
from refl.propose.workspace import Workspace
from refl.review import approve, listing
from refl.store import receipts, signatures
from refl.store.change import Change

_BATCH = 2000  # ids on one command line


def countersign(
    workspace: Workspace,
    allowed_signers: Path | None,
    confirm: Callable[[list[Change]], bool] | None,
) -> list[str]:
    """Sign every receipt that has no signature, or none by these signers. Returns their ids."""
    root, key = workspace.root, workspace.settings.get("signing_key")
    if not key:
        raise BadInput("No signing key is set", "Run `refl config signing_key PATH`.")
    workspace.git.require_identity()
    problems = audit(workspace, None, allowed_signers).problems
    lacking = {each.path for each in problems if each.kind in ("unsigned", "bad-signature")}
    if len(problems) > len(lacking):
        raise Conflict("Nothing was signed: the store does not verify", "See `refl verify`.")
    texts = {
        id: (root / receipts.path_of(id)).read_bytes()
        for id in workspace.ledger.ids()
        if receipts.path_of(id) in lacking or not signatures.of_receipt(root, id)
    }
    ids = list(texts)
    if not ids or (confirm and not confirm(listing.approved(workspace, ids))):
        return []
    made: dict[str, bytes] = {}
    for start in range(0, len(ids), _BATCH):
        batch = {id: texts[id] for id in ids[start : start + _BATCH]}
        made |= signatures.sign(key, workspace.settings["id"], batch)
    # A key that has signed already is not an allowed one, and its file may not be replaced.
    made = {path: data for path, data in made.items() if not (root / path).exists()}

    with approve.writing(workspace):
        signatures.commit(root, made)
    return [Path(path).name.partition(".")[0] for path in made]
