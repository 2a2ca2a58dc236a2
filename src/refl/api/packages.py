"""The methods of `Store` that pin and list the packages that skills use."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from refl.api.base import AnyPath, Base
from refl.errors import Failed
from refl.notices import notify
from refl.review import people
from refl.store.paths import skill_folder

if TYPE_CHECKING:
    from refl.review.lock import Ask
    from refl.review.staging import Staging


class Packages(Base):
    def lock(
        self,
        skill: str,
        *,
        upgrade: bool = False,
        confirm: Sequence[str] = (),
        without: Sequence[str] = (),
        ask: Ask | None = None,
        advisories: AnyPath | None = None,
        online: bool = False,
        author: str | None = None,
    ) -> Staging:
        """Stage a lock of an approved skill's Python dependencies. This uses pip's index.

        An inferred package is pinned only if `confirm` names it, or `ask` returns True for it.
        """
        from refl.review.lock import lock

        with self._workspace() as workspace:
            return lock(
                workspace,
                skill,
                people.origin(workspace, "skill", author),
                upgrade=upgrade,
                confirm=[confirm] if isinstance(confirm, str) else confirm,
                without=[without] if isinstance(without, str) else without,
                ask=ask,
                advisories=Path(advisories).expanduser() if advisories else None,
                online=online,
            )

    def sbom(self, *, advisories: AnyPath | None = None, online: bool = False) -> dict[str, Any]:
        """A CycloneDX 1.6 document for the approved skills, as JSON data."""
        from refl import __version__
        from refl.scan.dependencies import check

        try:
            from refl.scan.sbom import build
        except ImportError:
            raise Failed(
                "An SBOM needs CycloneDX's library",
                "Install it beside refl: `pip install cyclonedx-python-lib`.",
            ) from None

        with self._workspace() as workspace:
            ledger, skills = workspace.ledger, dict[str, dict[str, bytes]]()
            approved = ledger.approved("skills")
            for path in approved:
                if (folder := skill_folder(path, approved)) and (content := ledger.content(path)):
                    skills.setdefault(folder, {})[path] = content.data
            checked = check(skills, Path(advisories).expanduser() if advisories else None, online)
            for reason in checked.not_checked:
                notify(f"Not checked for vulnerabilities: {reason}")
            return build(__version__, workspace.settings["id"] or "", ledger, skills, checked)
