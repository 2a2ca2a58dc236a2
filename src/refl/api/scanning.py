"""More methods of `Store`."""

from refl.api.base import Base


class Scanning(Base):
    pass
