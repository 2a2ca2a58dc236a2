"""How severe a record says that a vulnerability is."""

from typing import Any

_LABELS = {name: name for name in ("low", "medium", "high", "critical")} | {"moderate": "medium"}


def severity_of(record: dict[str, Any], entry: dict[str, Any]) -> str | None:
    """The database's own label, else the rating of a CVSS 3 vector. None is unknown."""
    if record["id"].startswith("MAL-"):  # the package itself is malware
        return "critical"
    for holder in (entry, record):
        for key in ("database_specific", "ecosystem_specific"):
            extra = holder.get(key)
            if isinstance(extra, dict) and (label := str(extra.get("severity")).lower()) in _LABELS:
                return _LABELS[label]
    scores = [
        score
        for holder in (entry, record)
        for each in holder.get("severity") or ()
        if isinstance(each, dict) and (score := base_score(str(each.get("score")))) is not None
    ]
    if not scores:
        return None
    levels = ((9, "critical"), (7, "high"), (4, "medium"), (0, "low"))
    return next(name for least, name in levels if max(scores) >= least)


def base_score(vector: str) -> float | None:
    from cvss import CVSS3, CVSSError  # type: ignore[import-untyped]

    try:
        return float(CVSS3(vector).base_score)
    except CVSSError:
        return None
