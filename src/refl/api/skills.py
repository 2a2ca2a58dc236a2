"""The methods of `Store` that read skills, and propose changes to their files."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from refl.api.base import Base
from refl.store.paths import SKILL_FILE

if TYPE_CHECKING:
    from refl.propose.skill_files import SkillInfo
    from refl.propose.staging import Staging


class Skills(Base):
    def skills(self) -> list[SkillInfo]:
        """The approved skills, each with its description and the names of its files."""
        from refl.propose import skill_files

        with self._users_workspace() as workspace:
            return skill_files.listed(workspace)

    def read_skill(self, name: str, file: str = SKILL_FILE) -> str:
        """The approved text of a skill's SKILL.md, or of another of its files."""
        from refl.propose import skill_files
        from refl.recall import usage

        with self._users_workspace() as workspace:
            text = skill_files.read(workspace, name, file)
        usage.note(self._layout, [usage.key_of("skill", name.rpartition("/")[2])])
        return text

    def write_skill(
        self,
        name: str,
        files: Mapping[str, str | None],
        *,
        summary: str | None = None,
        author: str | None = None,
        session: str | None = None,
        quote: str | None = None,
    ) -> Staging:
        """Stage these texts as files of a new or an approved skill. None removes a file."""
        from refl.propose import skill_files
        from refl.propose.origin import stated

        with self._users_workspace() as workspace:
            origin = stated(workspace, author, session, quote, summary=summary)
            return skill_files.write(workspace, name, files, origin)

    def patch_skill(
        self,
        name: str,
        old: str,
        new: str,
        file: str = SKILL_FILE,
        *,
        replace_all: bool = False,
        summary: str | None = None,
        author: str | None = None,
        session: str | None = None,
        quote: str | None = None,
    ) -> Staging:
        """Stage the replacement of a passage that occurs once in a file of an approved skill."""
        from refl.propose.skill_files import patched

        text = patched(self.read_skill(name, file), old, new, replace_all)
        return self.write_skill(
            name, {file: text}, summary=summary, author=author, session=session, quote=quote
        )
