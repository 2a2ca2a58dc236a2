"""What searches and lists can be narrowed by. A filter that refl lacks is never passed over."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from refl.serve import limits
from refl.serve.fields import User
from refl.serve.reflexio.calls import Lenient, not_supported
from refl.serve.reflexio.records import Status

_LISTED = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_ZONED = AfterValidator(lambda when: when if when.tzinfo else when.replace(tzinfo=UTC))

Statuses = Annotated[list[Status] | None, _LISTED]
Time = Annotated[datetime, _ZONED]
Label = Annotated[str | None, Field(max_length=limits.NAME)]
Text = Annotated[str | None, Field(max_length=limits.QUERY)]

NEEDS_A_USER = "refl reads one user's entries at a time. Give user_id."


class Filters(Lenient):
    user_id: User = None
    query: Text = None
    agent_version: Annotated[Label, Field(description="Entries hold for every version.")] = None
    start_time: Time | None = None
    end_time: Time | None = None
    status_filter: Annotated[
        list[str | None] | None, Field(description="Only null, for what is current.")
    ] = None

    def objection(self) -> str | None:
        if names := self.unknown():
            return not_supported(names)
        if any(self.status_filter or ()):
            return "refl serves only what is approved and current. Leave status_filter out."
        return None

    def has_time(self, when: datetime) -> bool:
        return (self.start_time or when) <= when <= (self.end_time or when)
