"""The words after "in" or "outside", as the files in which a rule holds."""

from refl.enforce.wording import files
from refl.enforce.wording.english import items_in
from refl.enforce.wording.knowledge import look_up
from refl.enforce.wording.sentences import is_quoted, plain
from refl.enforce.wording.things import Scope


def named(words: list[str]) -> Scope | None:
    if words[0].lower() in ("writing", "editing", "working", "of") and len(words) > 1:
        words = words[2:] if words[1] in ("in", "on") else words[1:]
    return files.files_named(words) if words else None


def language(words: list[str]) -> Scope | None:
    found = named(words)
    return found if found and found.endings else None


def inside(words: list[str]) -> Scope | None:
    """After "in", a quoted word is a folder, and some nouns have a usual one."""
    if found := named(words):
        return found
    places: list[str] = []
    for item in items_in(words):
        if len(item) == 1 and is_quoted(item[0]) and plain(item[0]).isidentifier():
            places.append(f"{plain(item[0])}/")
        elif homes := _homes(item) or (named(item) or Scope()).places:
            places += homes
        else:
            return None
    return Scope(places=tuple(places))


def _homes(name: list[str]) -> list[str] | None:
    """Of "the controllers", or "the controller layer"."""
    is_a_group = len(name) > 1 and name[-1].lower() in ("layer", "package", "classes", "code")
    homes: list[str] | None = look_up("files", "homes", name[:-1] if is_a_group else name)
    return homes


def inner(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    """The files in both, where one is a folder of the other's kind, as `tests/e2e` is of tests."""
    for path, kind in ((one, other), (other, one)):
        if len(path) == 1 and any(f"{folder}/" in kind for folder in path[0].split("/")):
            return path
    return ()


def outside(words: list[str]) -> Scope | None:
    found = inside(words[1:] if words[0].lower() == "of" and words[1:] else words)
    if not found or found.exempt_files:
        return None
    return Scope(exempt_files=files.globs(found))
