"""Receipts: the tracked, immutable record of each approved change."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from refl.store import records
from refl.store.change import ID_LENGTH, Approval, Change
from refl.store.files import sha256
from refl.store.layout import RECEIPTS

_NAME = re.compile(rf"^([0-9a-f]{{{ID_LENGTH}}})\.json$", re.M)


def path_of(id: str) -> str:
    return f"{RECEIPTS}/{id[:2]}/{id}.json"


def detail_path_of(id: str) -> str:
    return f"{RECEIPTS}/{id[:2]}/{id}.detail.json"


def signature_path_of(id: str, key: str) -> str:
    return f"{RECEIPTS}/{id[:2]}/{id}.{key}.sig"


def id_at(path: str) -> str | None:
    """The id of the receipt that has this path, if it is a receipt's."""
    match = _NAME.fullmatch(path.rpartition("/")[2])
    return match[1] if match and path == path_of(match[1]) else None


def ids(root: Path) -> set[str]:
    try:
        folders = [entry for entry in os.scandir(root / RECEIPTS) if entry.is_dir()]
    except FileNotFoundError:
        return set()
    return set(_NAME.findall("\n".join(name for each in folders for name in os.listdir(each))))


def ids_in(root: Path, shard: str) -> set[str]:
    """The receipts in one of the folders that are named after an id's first two digits."""
    try:
        names = os.listdir(root / RECEIPTS / shard)
    except (FileNotFoundError, NotADirectoryError):
        return set()
    return {id for id in _NAME.findall("\n".join(names)) if id[:2] == shard}


def render(change: Change) -> dict[str, bytes]:
    """The two files of an approved change, by path. The receipt comes last."""
    assert change.approval
    detail = records.dump(records.detail(change))
    record: dict[str, Any] = records.head(change) | {
        "reviewer": change.approval.reviewer,
        "approved_via": change.approval.via,
        "approved_at": change.approval.time,
        "detail_sha256": sha256(detail),
    }
    if change.evaluation and change.claimed:
        record |= {"evaluation": change.evaluation.to_json(), "claimed": vars(change.claimed)}
    if change.purged:
        record["purged"] = True
    for file in record["files"]:
        file["previous"] = change.approval.previous[file["path"]]
    record["checksum"] = _checksum(record)
    return {detail_path_of(change.id): detail, path_of(change.id): records.dump(record)}


def load(root: Path, id: str, *, detail: bool = True) -> Change:
    """An approved change. Its blobs and evidence are empty where the detail file is gone."""
    paths = [path_of(id)]
    if detail and (root / detail_path_of(id)).exists():
        paths.append(detail_path_of(id))
    contents = []
    for path in paths:
        with records.reading(path, _restore(path)):
            contents.append((root / path).read_bytes())
    return decode(id, *contents)


def decode(id: str, receipt: bytes, detail: bytes | None = None) -> Change:
    with records.reading(path_of(id), _restore(path_of(id))):
        record = records.load(receipt, path_of(id))
        change = parse(record)
        if change.id != id:
            raise ValueError("its content does not match its name")
    if detail is None:
        return change
    detail_path = detail_path_of(id)
    with records.reading(detail_path, _restore(detail_path)):
        if sha256(detail) != record["detail_sha256"]:
            raise ValueError("it was altered after approval")
        return records.parse_detail(change, records.load(detail, detail_path))


def parse(record: dict[str, Any]) -> Change:
    if record["checksum"] != _checksum(record):
        raise ValueError("it was altered after approval")
    approval = Approval(
        records.string(record["reviewer"]),
        records.string(record["approved_via"]),
        records.timestamp(record["approved_at"]),
        {file["path"]: list(records.strings(file["previous"])) for file in record["files"]},
    )
    change = records.parse_head(record, purged=record.get("purged") is True)
    if "evaluation" in record:
        found = records.parse_evaluation(record["evaluation"], change)
        change = replace(
            change, evaluation=found, claimed=records.parse_evaluator(record["claimed"])
        )
    return replace(change, approval=approval)


def _checksum(record: dict[str, Any]) -> str:
    covered = {key: value for key, value in record.items() if key != "checksum"}
    return sha256(json.dumps(covered, sort_keys=True, separators=(",", ":")).encode())


def _restore(path: str) -> str:
    return f"Restore it from git: see `git log -- {path}`."
