"""The methods of `Store` that scan and guard a store, and pin and list its skills' packages."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from refl.api.base import AnyPath
from refl.api.deciding import Deciding
from refl.errors import Failed
from refl.notices import notify
from refl.store.paths import skill_folder

if TYPE_CHECKING:
    from refl.githook.install import Installation
    from refl.propose.lock import Ask
    from refl.propose.staging import Staging
    from refl.scan.report import Report
    from refl.store.change import Change


class SupplyChain(Deciding):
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

    def install_hook(self) -> Installation:
        """Have git stop commits that bypass review. A hook that is there keeps running."""
        from refl.githook.install import install

        return install(self.root)

    def sign(
        self,
        allowed_signers: AnyPath | None = None,
        *,
        confirm: Callable[[list[Change]], bool] | None = None,
    ) -> list[str]:
        """Sign the receipts that have no signature, or none by these signers. Returns their ids."""
        from refl.githook.countersign import countersign

        with self._workspace() as workspace:
            file = None if allowed_signers is None else Path(allowed_signers)
            return countersign(workspace, file, confirm)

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
        from refl.propose.lock import lock
        from refl.propose.origin import stated

        with self._workspace() as workspace:
            return lock(
                workspace,
                skill,
                stated(workspace, author),
                upgrade=upgrade,
                confirm=[confirm] if isinstance(confirm, str) else confirm,
                without=[without] if isinstance(without, str) else without,
                ask=ask,
                advisories=Path(advisories).expanduser() if advisories else None,
                online=online,
            )

    def sbom(self, *, advisories: AnyPath | None = None, online: bool = False) -> dict[str, Any]:
        """A CycloneDX 1.6 document for the approved skills, as JSON data."""
        from refl.scan.dependencies import check
        from refl.version import __version__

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
