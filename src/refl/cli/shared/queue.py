"""Choosing among the pending changes and the suggestions."""

from typing import TYPE_CHECKING

from refl.api import Store
from refl.api.store_pair import StorePair
from refl.cli.printing.output import complain, say
from refl.errors import BadInput
from refl.review.listing import narrowed
from refl.store.change import Change
from refl.text import count

if TYPE_CHECKING:
    from refl.propose.suggestions import Suggestion


def chosen_ids(
    store: Store, ids: list[str] | None, user: str | None, kind: str | None, session: str | None
) -> list[str]:
    if ids and (user, kind, session) != (None, None, None):
        raise BadInput("Ids and filters do not combine", "Give one or the other.")
    if ids:
        return ids
    changes = store.pending(user=user, kind=kind, session=session)
    return [change.id for change in changes if _reaches(store, change)]


def mention_unreached(store: Store) -> None:
    """After `--all`."""
    changes = store.pending() if isinstance(store, StorePair) else []
    if left := [change for change in changes if not _reaches(store, change)]:
        what = count(len(left), "private change")
        complain(f"--all left {what} from outside this project. `refl review` has them.")


def _reaches(store: Store, change: Change) -> bool:
    return not isinstance(store, StorePair) or store.reaches(change)


def suggestions_of(
    store: Store, user: str | None, kind: str | None, session: str | None
) -> list["Suggestion"]:
    found = store.suggestions(user)
    drafts = narrowed([each.draft for each in found], None, kind, session)
    wanted = {draft.lesson_keys for draft in drafts}
    return [each for each in found if each.draft.lesson_keys in wanted]


def mention_suggestions(store: Store, user: str | None) -> None:
    try:
        found = store.suggestions(user)
    except BadInput as error:  # they were not asked for, so this is no failure
        complain(error)
        return
    if found:
        say(f"{count(len(found), 'suggestion')} to look at: `refl review --suggestions`")
        mention_a_model()


def mention_a_model() -> None:
    """Only turns that no capable model has read leave suggestions."""
    say("No capable model read these sessions. One would find more: `refl models choose`")
