"""What a line or two can say of a change, and when only its diff shows all that it does."""

import re
from dataclasses import replace

from refl.errors import BadInput
from refl.formats import memory
from refl.store.change import Change
from refl.store.entry import Entry, entry_bytes, read_entry
from refl.store.files import PLAIN, Content
from refl.text import count, one_line

_KINDS = {"forget": "a removal", "adopt": "a hand edit", "rollback": "a rollback"}
_WORDS_KEPT = 3  # at each end of what a quote repeats


def needs_diff(change: Change) -> str | None:
    """Why its text, what that replaces, its rules and `terms_of` are not its whole effect."""
    if change.stale:
        return "stale"
    if change.blockers:
        return "a blocking finding"
    if change.kind != "memory":
        return _KINDS.get(change.kind, f"a {change.kind}")
    if len(change.files) > 1:
        return count(len(change.files), "file")
    path = change.paths[0]
    before, after = change.edit_of(path)
    if not after:
        return _KINDS["forget"]
    new = change.entry
    if not new or not memory.folder_of(path) or after != Content(entry_bytes(new), PLAIN):
        return "an unusual file"
    if new.enforce and not _is_plain(new.enforce):
        return "an unusual rule"
    if change.files[0].found != change.files[0].before:
        return _KINDS["adopt"]
    if before and not _differs_in_words_alone(before, new, path):
        return "more than its text changes"
    return None


def user_of(change: Change) -> str | None:
    """Whose memory it is. The folder decides who sees it, whatever its frontmatter says."""
    if not (entry := change.entry):
        return None
    folder = memory.folder_of(change.paths[0]) or memory.SHARED
    if folder == memory.SHARED:
        return None
    return entry.user if folder == memory.folder_for(entry.user) else folder.rpartition("/")[2]


def terms_of(change: Change) -> list[str]:
    """For whom, where and how long a memory holds, and whatever else its frontmatter sets."""
    entry = change.entry
    if not entry:
        return []
    user = user_of(change)
    terms = {
        f"for {user}": user is not None,
        f"in {entry.project}": entry.project,
        f"until {entry.expires}": entry.expires,
        entry.type: entry.type != Entry.type,
        f"importance {entry.importance}": entry.importance != Entry.importance,
        "pinned": entry.pinned,
        f"on the error {entry.signature}": entry.signature,
        f"from {entry.source}": entry.source,
        f"cites {', '.join(entry.cites)}": entry.cites,
    }
    return [term for term, applies in terms.items() if applies]


def how_often(change: Change) -> str:
    """Only a quote with a turn is known to come from a conversation."""
    if not any(each.turn for each in change.evidence):
        return f"proposed by {change.author.partition(' <')[0]}"
    sessions, times = change.support
    said = {1: "said once", 2: "said twice"}.get(times, f"said {times} times")
    if sessions == 1:
        return said
    return f"said in {sessions} sessions" if times == sessions else f"{said} in {sessions} sessions"


def bare(sentence: str) -> str:
    """Without the capitals and the full stop that make a quote into a lesson."""
    return one_line(sentence).lower().rstrip(".!。")


def abridged(quote: str, change: Change) -> str:
    """Where a quote holds the whole text, the news is in the words around it."""
    match = re.search(re.escape(bare(change.text or "")), quote, re.IGNORECASE)
    words = match[0].split() if match else []
    if not match or len(words) <= 3 * _WORDS_KEPT:
        return quote
    ends = " ".join([*words[:_WORDS_KEPT], "…", *words[-_WORDS_KEPT:]])
    return quote[: match.start()] + ends + quote[match.end() :]


def _is_plain(enforce: str) -> bool:
    """It holds nothing that its plain words leave out."""
    from refl.enforce.reading import as_json, rules_of

    try:
        return as_json(rules_of(enforce)) == enforce
    except BadInput:
        return False


def _differs_in_words_alone(before: Content, new: Entry, path: str) -> bool:
    try:
        old = read_entry(before.data, path)
    except BadInput:
        return False
    # A new expiry shows among the terms. The end of an old one would not.
    expected = replace(old, text=new.text, expires=new.expires or old.expires)
    expected = replace(expected, enforce=new.enforce)
    return before == Content(entry_bytes(old), PLAIN) and new == expected
