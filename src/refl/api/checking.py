"""Running the approved rules."""

from refl.api.base import Base


class Checking(Base):
    pass
