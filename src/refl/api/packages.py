"""More methods of `Store`."""

from refl.api.base import Base


class Packages(Base):
    pass
