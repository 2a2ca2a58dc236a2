"""`Store.scan`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from refl.api.base import AnyPath, Base

if TYPE_CHECKING:
    from refl.scan.report import Report


class Scanning(Base):
    def scan(
        self,
        path: AnyPath | None = None,
        *,
        advisories: AnyPath | None = None,
        online: bool = False,
        content_only: bool = False,
        fail_on: str | None = None,
        strict: bool = False,
    ) -> Report:
        """Check this store's skills and memories, or those at `path`, under this store's policy."""
        from refl.scan.run import scan

        return scan(
            self.root if path is None else Path(path).expanduser(),
            self.root,
            advisories=None if advisories is None else Path(advisories).expanduser(),
            online=online,
            content_only=content_only,
            fail_on=fail_on,
            strict=strict,
        )
