"""The content scan of a change, as the store's policy sees it."""

from collections import Counter
from collections.abc import Iterator

from refl.errors import BadInput
from refl.propose.workspace import Workspace
from refl.scan.content import scan_file
from refl.scan.finding import Finding
from refl.scan.memories import scan_memory
from refl.scan.policy import Policy
from refl.scan.rules import SPEC_RULES
from refl.store.change import CAPABILITY, Change, Flag
from refl.store.files import Content
from refl.store.paths import is_memory


def flags_of(workspace: Workspace, change: Change) -> tuple[Flag, ...]:
    """Blocking ones first. A rollback is the way out of trouble, so none blocks that."""
    try:
        policy = Policy.of(workspace.settings.get("scan"))
    except BadInput:
        if not change.reverts:
            raise
        policy = Policy()
    flags = [
        flag._replace(blocking=False) if change.reverts else flag
        for path, (old, new) in change.edits().items()
        if new
        for flag in flags_in(path, old, new, policy)
        if flag.blocking or flag.rule not in SPEC_RULES  # the format check has warned of these
    ]
    return tuple(sorted(flags, key=lambda flag: (not flag.blocking, flag.is_capability)))


def flags_in(path: str, old: Content | None, new: Content, policy: Policy) -> Iterator[Flag]:
    """Whatever blocks in the new file, and of the rest only what the old one did not have."""
    scan = scan_memory if is_memory(path) else scan_file
    found = scan(path, new.data)
    known = Counter(_identities(scan(path, old.data), old)) if old and found else Counter()
    for finding, identity in zip(found, _identities(found, new), strict=True):
        action = policy.action(finding)
        flag = Flag(**vars(finding), blocking=action == "block")
        if flag.blocking or (action == "warn" and known[identity] < 1):
            yield flag
        # A capability is had or not had, however many lines use it.
        known[identity] += 1 if flag.is_capability else -1


def _identities(findings: list[Finding], content: Content) -> Iterator[tuple[str, str, bytes]]:
    """What stays the same about each finding when its line moves."""
    lines = content.data.split(b"\n")
    for each in findings:
        line = b"".join(lines[each.line - 1 : each.line]).strip()
        yield each.rule, each.message, b"" if each.rule.startswith(CAPABILITY) else line
