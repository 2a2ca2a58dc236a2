"""A change as stored JSON. Inbox files and receipts come from outside, so reading checks all."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from refl.errors import BadInput
from refl.store.change import Change, Evaluator, Evidence, FileChange, Flag
from refl.store.evaluation import Evaluation, Trial
from refl.store.files import EXECUTABLE, PLAIN, FileState, sha256
from refl.store.layout import FORMAT, require_known_format
from refl.store.paths import check_path
from refl.text import as_text

_EVALUATOR_KINDS = ("tests", "human", "model", "rules", "none")


def head(change: Change) -> dict[str, Any]:
    """Everything but the quotes and the files' bytes."""
    optional = {"reason": change.approval and change.reason, "staged_from": change.staged_from}
    return {
        "format": FORMAT,
        "id": change.id,
        "kind": change.kind,
        "summary": change.summary,
        "sha256": change.sha256,
        "author": change.author,
        "evaluator": vars(change.evaluator),
        "created": change.created,
        "session": change.session,
        "derived_from": change.derived_from,
        "reverts": change.reverts_all,
        "replaces": change.replaces,
        "edited_by": change.edited_by,
        "lesson_keys": change.lesson_keys,
        "files": [_file_record(file) for file in change.files],
    } | {key: value for key, value in optional.items() if value}


def detail(change: Change) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "evidence": [vars(each) for each in change.evidence],
        "warnings": change.warnings,
        "findings": [each._asdict() for each in change.findings],
        "blobs": {digest: _blob_record(data) for digest, data in sorted(change.blobs.items())},
    }


def dump(record: dict[str, Any]) -> bytes:
    return json.dumps(record, indent=1, ensure_ascii=False).encode() + b"\n"


def load(data: bytes, name: object) -> dict[str, Any]:
    record = json.loads(data)
    if not isinstance(record, dict):
        raise ValueError("it is not a JSON object")
    require_known_format(record.get("format"), name)
    return record


@contextmanager
def reading(name: object, next_step: str) -> Iterator[None]:
    """Turn whatever a malformed record raises into one error that names the file."""
    try:
        yield
    except json.JSONDecodeError as error:
        raise BadInput(f"{name} is damaged: no JSON at line {error.lineno}", next_step) from None
    except (ValueError, OSError) as error:
        raise BadInput(f"{name} is damaged: {error}", next_step) from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise BadInput(f"{name} is damaged: a field is missing or malformed", next_step) from None


def parse_head(record: dict[str, Any], *, purged: bool = False) -> Change:
    change = Change(
        kind=string(record["kind"]),
        summary=string(record["summary"]),
        author=string(record["author"]),
        files=tuple(_parse_file(each) for each in record["files"]),
        session=_optional(record["session"]),
        derived_from=strings(record["derived_from"]),
        reverts_all=strings(record["reverts"]),
        replaces=_optional(record["replaces"]),
        edited_by=strings(record["edited_by"]),
        lesson_keys=strings(record["lesson_keys"]),
        created=timestamp(record["created"]),
        evaluator=parse_evaluator(record["evaluator"]),
        sha256=string(record["sha256"]),
        reason=_optional(record.get("reason")),
        staged_from=_optional(record.get("staged_from")),
        purged=purged,
    )
    if not (change.files or purged) or len(set(change.paths)) != len(change.files):
        raise ValueError("it names no file, or one file twice")
    if (not purged and change.digest() != change.sha256) or record["id"] != change.id:
        raise ValueError("its content does not match its id")
    return change


def parse_evaluation(record: dict[str, Any], change: Change) -> Evaluation:
    if record["sha256"] != change.sha256:
        raise ValueError("its evaluation is of another change")
    trials = tuple(
        Trial(
            string(t["name"]),
            string(t["origin"]),
            t["before"],
            t["after"] is True,
            _optional(t["run"]),
        )
        for t in record["trials"]
    )
    texts = (_optional(record[key]) for key in ("sandbox", "model", "model_sha256"))
    kind, base = string(record["kind"]), string(record["base"])
    return Evaluation(kind, change.sha256, base, trials, timestamp(record["time"]), *texts)


def parse_detail(change: Change, record: dict[str, Any]) -> Change:
    blobs = {digest: _parse_blob(blob) for digest, blob in record["blobs"].items()}
    needed = {s.sha256 for file in change.files for s in (file.before, file.after) if s}
    if needed != blobs.keys() or any(sha256(data) != digest for digest, data in blobs.items()):
        raise ValueError("its content does not match its hashes")
    evidence = tuple(
        Evidence(_optional(each["session"]), _optional(each["turn"]), string(each["quote"]))
        for each in record["evidence"]
    )
    findings = tuple(map(_parse_flag, record.get("findings", ())))
    warnings = strings(record["warnings"])
    return replace(change, blobs=blobs, evidence=evidence, warnings=warnings, findings=findings)


def string(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError
    value.encode()  # refuses lone surrogates
    return value


def strings(values: object) -> tuple[str, ...]:
    if not isinstance(values, list):
        raise TypeError
    return tuple(map(string, values))


def timestamp(value: object) -> str:
    if datetime.fromisoformat(string(value)).tzinfo is None:
        raise ValueError("a time has no zone")
    return string(value)


def _optional(value: object) -> str | None:
    return None if value is None else string(value)


def parse_evaluator(record: dict[str, Any]) -> Evaluator:
    if record["kind"] not in _EVALUATOR_KINDS:
        raise ValueError("its evaluator is of an unknown kind")
    names = ("name", "result", "model_sha256", "prompt_sha256")
    return Evaluator(record["kind"], *(_optional(record[name]) for name in names))


def _parse_flag(record: dict[str, Any]) -> Flag:
    flag = Flag(**record)
    strings([flag.rule, flag.severity, flag.path, flag.message])
    if type(flag.line) is not int or type(flag.blocking) is not bool:
        raise TypeError
    return flag


def _file_record(file: FileChange) -> dict[str, Any]:
    states = {"before": file.before, "after": file.after}
    if file.found != file.before:
        states["found"] = file.found
    return {"path": file.path} | {key: s._asdict() if s else None for key, s in states.items()}


def _parse_file(record: dict[str, Any]) -> FileChange:
    try:
        check_path(string(record["path"]))
    except BadInput as error:
        raise ValueError(error.problem) from None
    states = record["before"], record["after"], record.get("found", record["before"])
    return FileChange(record["path"], *map(_parse_state, states))


def _parse_state(record: dict[str, Any] | None) -> FileState | None:
    if record is None:
        return None
    if record["mode"] not in (PLAIN, EXECUTABLE):
        raise ValueError("it names a link or a special file")
    if not re.fullmatch("[0-9a-f]{64}", record["sha256"]):
        raise TypeError
    return FileState(record["sha256"], record["mode"])


def _blob_record(data: bytes) -> dict[str, str]:
    text = as_text(data)
    return {"base64": base64.b64encode(data).decode()} if text is None else {"text": text}


def _parse_blob(record: dict[str, Any]) -> bytes:
    if "text" in record:
        return string(record["text"]).encode()
    return base64.b64decode(record["base64"], validate=True)
