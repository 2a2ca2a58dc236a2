"""How severe a record says that a vulnerability is."""

import math
from typing import Any

_LABELS = {"low": "low", "moderate": "medium", "medium": "medium", "high": "high"}
_LABELS["critical"] = "critical"
# The weights of CVSS 3.1, section 7.4.
_ACCESS = {
    "AV": {"N": 0.85, "A": 0.62, "L": 0.55, "P": 0.2},
    "AC": {"L": 0.77, "H": 0.44},
    "UI": {"N": 0.85, "R": 0.62},
}
_PRIVILEGES = {"U": {"N": 0.85, "L": 0.62, "H": 0.27}, "C": {"N": 0.85, "L": 0.68, "H": 0.5}}
_IMPACT = {"H": 0.56, "L": 0.22, "N": 0.0}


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
    if not vector.startswith("CVSS:3."):
        return None
    metrics = dict(part.partition(":")[::2] for part in vector.split("/"))
    try:
        harm = 1 - math.prod(1 - _IMPACT[metrics[key]] for key in "CIA")
        ease = 8.22 * math.prod(weights[metrics[key]] for key, weights in _ACCESS.items())
        ease *= _PRIVILEGES[metrics["S"]][metrics["PR"]]
    except KeyError:
        return None
    spreads = metrics["S"] == "C"
    impact = 7.52 * (harm - 0.029) - 3.25 * (harm - 0.02) ** 15 if spreads else 6.42 * harm
    score = min((impact + ease) * (1.08 if spreads else 1), 10) if impact > 0 else 0
    return math.ceil(round(score * 10, 4)) / 10
