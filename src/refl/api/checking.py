"""Running the approved rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from refl.api.base import AnyPath, Base, folder_of
from refl.errors import BadInput
from refl.text import encodable

if TYPE_CHECKING:
    from refl.enforce.checked import Checked


class Checking(Base):
    def check(
        self,
        command: str | None = None,
        *,
        ran: Sequence[str] | None = None,
        commits: str | None = None,
        rules_from: str | None = None,
        warn_paths: bool = False,
        user: str | None = None,
        project: AnyPath | None = None,
    ) -> Checked:
        """Run the rules on a command, on `commits` (`A..B`), or else on what is staged.

        Nothing is run or recorded. Rules about order apply only if `ran` gives the commands
        since the last edit. Commits are also judged by the rules that A, or `rules_from`, has.
        `project` is a folder of the repository; by default, the current one.
        """
        from refl.enforce import checking
        from refl.enforce.in_force import in_force
        from refl.store.git import Git

        if command is not None and commits is not None:
            raise BadInput("Both a command and commits were given", "Check one at a time.")
        if command is not None and not command.strip():
            raise BadInput("The command is empty", "Give one, or leave it out to check changes.")
        if ran is not None and command is None:
            raise BadInput("What ran before matters only to a command", "Give the command too.")
        if rules_from is not None and commits is None:
            raise BadInput("Another commit's rules judge only commits", "Give a range or a base.")
        user, folder = self._acting_for(user), folder_of(project).resolve()
        layouts = [each._layout for each in self.as_user(user)._in_view()]
        rules = in_force(layouts, user, folder)
        if command is not None:
            result = checking.check_command(rules, encodable(command), ran, folder)
        elif commits is not None:
            from refl.enforce.ranges import check_range

            result = check_range(rules, layouts, user, Git(folder).top(), commits, rules_from)
        else:
            git = Git(Git(folder).top(), in_hook=project is None)
            result = checking.check_staged(rules.rules, rules.problems, git)
        return checking.with_paths_as_warnings(result) if warn_paths else result
