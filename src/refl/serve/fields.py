"""The parts of requests that several routes take, each with its limit."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, model_validator

from refl.serve import limits

_MOST_FIELDS = 100


class Body(BaseModel):
    """A field that is misspelt or not offered is refused, since ignoring `usr` would share."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _few_enough(cls, given: object) -> object:
        """Else an error would be worked out for each."""
        if isinstance(given, dict) and len(given) > _MOST_FIELDS:
            raise ValueError("it has too many fields")
        return given


# U+FFFD stands for what could not be read, so two names that have it might have been different.
NAME_PATTERN = r"^[^\x00-\x1f\x7f\ufffd]*[^\x00-\x20\x7f\ufffd][^\x00-\x1f\x7f\ufffd]*$"
Name = Annotated[str, Field(max_length=limits.NAME, pattern=NAME_PATTERN)]
User = Annotated[
    Name | None,
    Field(description="Whom this is for. By default the key's user, or nobody: shared entries."),
]
Words = Annotated[str, Field(max_length=limits.QUERY, description="What to look for.")]
Reason = Annotated[str | None, Field(max_length=limits.REASON)]
