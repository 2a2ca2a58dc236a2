"""What a search returns."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Hit:
    id: str
    text: str
    tier: str  # semantic, procedural, episodic or archive
    score: float
    reviewed: bool
    path: str | None = None
    project: str | None = None
    session: str | None = None
    turn: str | None = None
    role: str | None = None
    name: str | None = None
    timestamp: str | None = None
    explanation: dict[str, Any] | None = None
    doubt: str | None = None  # says that the entry may be out of date, and why

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}
