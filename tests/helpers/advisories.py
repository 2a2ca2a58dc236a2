"""Invented advisories in OSV's format."""

import json


def advisory(events="introduced 0 fixed 2.3", name="acme-grid", ecosystem="PyPI", **fields):
    words = events.split()
    pairs = [{kind: version} for kind, version in zip(words[::2], words[1::2], strict=True)]
    entry = {
        "package": {"ecosystem": ecosystem, "name": name},
        "ranges": [{"type": fields.pop("type", "ECOSYSTEM"), "events": pairs}],
        "versions": fields.pop("versions", []),
    }
    return {"id": "TEST-1", "modified": "2026-01-02T00:00:00Z", "affected": [entry]} | fields


def folder_of(tmp_path, *records):
    folder = tmp_path / "osv"
    folder.mkdir(exist_ok=True)
    for record in records:
        (folder / f"{record['id']}.json").write_text(json.dumps(record))
    return folder
