"""Keeping the server's folders and other users' words from all but a reviewer of everything."""

import os
import re
from pathlib import Path
from typing import Any

from refl.formats.memory import folder_for
from refl.propose.staging import Staging
from refl.serve.callers import Caller
from refl.store.change import Change
from refl.store.layout import USERS, Layout
from refl.store.repository import find_repository

# A shared change that nobody has approved may be in the words of the user who taught it.
_QUOTE_OF_PENDING = re.compile(r"(?s)\A(contradicts pending \w+): .*")
_USERS_FOLDER = re.compile(rf"{USERS}/[\w.-]+")


def change_json(change: Change, caller: Caller) -> dict[str, Any]:
    """The command line's JSON of a change, as this caller may have it."""
    data = change.to_json() | {"status": status_of(change)}
    if caller.sees_everything:
        return data
    warnings = [_QUOTE_OF_PENDING.sub(r"\1", each) for each in change.warnings]
    return data | {"store": None, "warnings": warnings}


def staging_json(staging: Staging, caller: Caller) -> dict[str, Any]:
    return {
        "staged": [change_json(change, caller) for change in staging.staged],
        "skipped": [vars(each) for each in staging.skipped],
    }


def status_of(change: Change) -> str:
    return "approved" if change.approval else "rejected" if change.rejection else "pending"


def names_the_server(text: str, layout: Layout) -> bool:
    """Whether it has one of the server's folders, or its database."""
    repository = find_repository(layout.root) or ()
    places = (layout.root, layout.state, Path(os.path.expanduser("~")), *repository)
    named = (rf"(?<![\w/.-]){re.escape(str(each))}(?![\w-])" for each in places if each.name)
    return text.startswith("The database") or bool(re.search("|".join(named), text))


def names_another_user(text: str, caller: Caller) -> bool:
    folders = {each.rstrip(".") for each in _USERS_FOLDER.findall(text)}
    return bool(caller.user and folders - {folder_for(caller.user)})
