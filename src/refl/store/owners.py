"""Whose a file or a change is. An owner is a named user's folder, or one of these two."""

from collections.abc import Iterable

from refl.store.layout import USERS

EVERYONE = ""  # shared memories, and skills
MIXED = "*"  # of a change to several owners' files, such as a group's rollback


def owner_of(path: str) -> str:
    # Some file systems take `Users` for `users`.
    is_a_users = f"{path}/".casefold().startswith(f"{USERS}/")
    return "/".join(path.split("/")[:3]) if is_a_users else EVERYONE


def owner_of_all(paths: Iterable[str]) -> str:
    owners = set(map(owner_of, paths))
    return owners.pop() if len(owners) == 1 else MIXED
