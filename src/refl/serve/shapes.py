"""The answers, for the OpenAPI document. No route builds one: the library's `to_json` does, and
the tests hold it to these. More fields may come."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from refl.serve.callers import Role


class Shape(BaseModel):
    model_config = ConfigDict(extra="allow")


class Evidence(Shape):
    session: str | None
    turn: str | None
    quote: str


class Finding(Shape):
    rule: str
    severity: str
    path: str
    line: int
    message: str
    blocking: bool = Field(description="If so, approval needs a `reason`.")


class Change(Shape):
    id: str
    status: Literal["pending", "approved", "rejected"]
    kind: Literal["memory", "skill", "forget", "adopt", "rollback"]
    summary: str
    sha256: str = Field(description="What approval must be given.")
    audience: Literal["private", "shared"]
    store: str | None = Field(description="Its folder, for a reviewer's key that has no user.")
    paths: list[str]
    author: str
    created: str
    session: str | None
    evidence: list[Evidence]
    stale: bool = Field(description="If so, it must be refreshed before it can be approved.")
    warnings: list[str]
    findings: list[Finding]
    replaces: str | None = Field(description="The change that this is an edit or a refresh of.")
    reverts: str | None
    text: str = Field("", description="Of the one memory that it writes or removes.")
    entry: dict[str, Any] = Field({}, description="That memory's type, user and other fields.")
    rejection: str = Field("", description="Why it was rejected.")
    reviewer: str = Field("", description="Who approved it.")
    commit: str | None = None
    reverted_by: str | None = None


class ChangeInFull(Change):
    diff: str
    rules: list[dict[str, Any]] = Field(description="Each with what it would have stopped.")


class Skipped(Shape):
    reason: str
    id: str | None = Field(description="The change that made this one needless.")
    refused: bool


class Staging(Shape):
    staged: list[Change]
    skipped: list[Skipped]


class Approved(Shape):
    approved: list[Change]


class Rejected(Shape):
    rejected: list[str]


class Rollback(Staging):
    status: Literal["rolled_back", "staged"]
    message: str
    change: Change | None = Field(description="The undo, if it was committed.")
    merged_with: list[str] = Field(description="Later changes to the same files, which stay.")
    derived: list[Change] = Field(description="What was made of it, and stays.")


class Editable(Shape):
    file: str
    text: str


class Decision(Shape):
    id: str
    status: Literal["approved", "rejected", "failed"]
    error: str = Field("", description="With `message` and `next_step`, as in an error.")


class Decisions(Shape):
    results: list[Decision] = Field(description="In the order given, approvals first.")
    commit: str | None = Field(description="The one commit that holds every approval.")


class Me(Shape):
    id: str
    name: str | None
    role: Role
    user: str | None


class Health(Shape):
    status: Literal["ok"]
