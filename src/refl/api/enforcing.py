"""Proposing a lesson's rules."""

from refl.api.base import Base


class Enforcing(Base):
    pass
