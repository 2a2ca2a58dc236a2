"""Receipts: the tracked, immutable record of each approved change."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from refl.store import records
from refl.store.change import ID_LENGTH, Approval, Change, FileChange
from refl.store.files import FileState, sha256
from refl.store.layout import RECEIPTS

_NAME = re.compile(rf"^([0-9a-f]{{{ID_LENGTH}}})\.json$", re.M)
_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


class Step(NamedTuple):
    """What one receipt did to one file."""

    path: str
    id: str
    time: str
    before: FileState | None
    after: FileState | None
    previous: tuple[str, ...]
    waives: tuple[str, ...]  # an adoption may stand in for earlier receipts that are absent


class Receipt(NamedTuple):
    """Checked in full, and quicker to make than a `Change`, for whoever reads them all."""

    record: dict[str, Any]
    files: list[FileChange]
    steps: list[Step]

    @property
    def id(self) -> str:
        return str(self.record["id"])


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
    detail = records.dump(records.detail(change))
    receipt = records.dump(_record(change, sha256(detail)))
    return {detail_path_of(change.id): detail, path_of(change.id): receipt}


def _record(change: Change, detail_sha256: str) -> dict[str, Any]:
    assert change.approval
    record: dict[str, Any] = records.head(change) | {
        "reviewer": change.approval.reviewer,
        "approved_via": change.approval.via,
        "approved_at": change.approval.time,
        "detail_sha256": detail_sha256,
    }
    if change.evaluation and change.claimed:
        record |= {"evaluation": change.evaluation.to_json(), "claimed": vars(change.claimed)}
    if change.purged:
        record["purged"] = True
    for file in record["files"]:
        file["previous"] = change.approval.previous[file["path"]]
    return record | {"checksum": _checksum(record)}


def load(root: Path, id: str, *, detail: bool = True) -> Change:
    """An approved change. Its blobs and evidence are empty where the detail file is gone."""
    has_detail = detail and (root / detail_path_of(id)).exists()
    paths = [path_of(id), detail_path_of(id)] if has_detail else [path_of(id)]
    return decode(id, *(read(root, path) for path in paths))


def read(root: Path, path: str) -> bytes:
    try:
        with open(f"{root}/{path}", "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        raise records.damage(path, _restore(path), error) from None


def decode(id: str, receipt: bytes, detail: bytes | None = None) -> Change:
    checked = check(id, receipt)
    change = _change(checked)
    return change if detail is None else replace(change, **check_detail(checked, detail))


def check(id: str, data: bytes) -> Receipt:
    try:
        record = records.load(data, path_of(id))
        if record.pop("checksum") != _checksum(record):
            raise ValueError("it was altered after approval")
        files = records.check_head(record, purged=record.get("purged") is True)
        records.require_strings((record["reviewer"], record["approved_via"]))
        time = records.timestamp(record["approved_at"])
        waives = tuple(record["derived_from"]) if record["kind"] == "adopt" else ()
        steps = [
            Step(path, id, time, before, after, records.strings(each["previous"]), waives)
            for (path, before, after, _), each in zip(files, record["files"], strict=True)
        ]
        receipt = Receipt(record, files, steps)
        if "evaluation" in record:
            _change(receipt)  # checks the evaluation
        if record["id"] != id:
            raise ValueError("its content does not match its name")
    except records.MALFORMED as error:
        raise records.damage(path_of(id), _restore(path_of(id)), error) from None
    return receipt


def check_detail(receipt: Receipt, data: bytes) -> dict[str, Any]:
    """Its fields, as a `Change` has them. A formatter may have laid the file out anew."""
    path = detail_path_of(receipt.record["id"])
    try:
        expected = receipt.record["detail_sha256"]
        if sha256(data) != expected and sha256(_detail_as_written(receipt, data)) != expected:
            raise ValueError("it was altered after approval")
        return records.check_detail(records.load(data, path), receipt.files)
    except records.MALFORMED as error:
        raise records.damage(path, _restore(path), error) from None


def as_written(id: str, data: bytes) -> bytes:
    """A receipt's bytes as refl wrote and signed them, whatever a formatter has done since."""
    receipt = check(id, data)
    return _laid_out(data, _record(_change(receipt), receipt.record.get("detail_sha256", "")))


def _detail_as_written(receipt: Receipt, data: bytes) -> bytes:
    try:
        change = records.parse_detail(_change(receipt), json.loads(data))
    except records.MALFORMED:
        return data
    return _laid_out(data, records.detail(change))


def _laid_out(data: bytes, model: dict[str, Any]) -> bytes:
    """The model gives back the order of the keys, which some formatters sort."""
    record = json.loads(data)
    return records.dump(model if _canonical(model) == _canonical(record) else record)


def same_data(one: bytes, other: bytes) -> bool:
    try:
        return _canonical(json.loads(one)) == _canonical(json.loads(other))
    except records.MALFORMED:
        return False


def _change(receipt: Receipt) -> Change:
    record, files, steps = receipt
    previous = {step.path: list(step.previous) for step in steps}
    approval = Approval(record["reviewer"], record["approved_via"], record["approved_at"], previous)
    change = records.change_of(record, files, purged=record.get("purged") is True)
    if "evaluation" in record:
        found = records.parse_evaluation(record["evaluation"], change)
        change = replace(
            change, evaluation=found, claimed=records.parse_evaluator(record["claimed"])
        )
    return replace(change, approval=approval)


def _checksum(record: dict[str, Any]) -> str:
    return sha256(_canonical(record).encode())


def _restore(path: str) -> str:
    return f"Restore it from git: see `git log -- {path}`."
