"""Whether the lessons help."""

from refl.api.base import Base


class Reporting(Base):
    pass
