"""What the rules in a change must satisfy, and what a reviewer could miss about them."""

from collections.abc import Iterator

from refl.enforce.examples import require_examples_hold
from refl.enforce.reading import rules_of
from refl.errors import BadInput
from refl.propose.following import rules_still_fit
from refl.propose.rule_changes import LOSSES, rule_changes
from refl.propose.rules import redacted
from refl.store.change import Change


def require_sound(change: Change) -> None:
    """Only what the change brings is checked, so an entry with a broken rule can still go."""
    versions = [] if change.reverts else change.versions
    had = {old.enforce for _, old, _ in versions if old}
    for path, _, new in versions:
        if not new or not new.enforce or new.enforce in had:
            continue
        try:
            for rule in rules_of(new.enforce):
                require_examples_hold(rule)
        except BadInput as error:
            name = "The lesson" if change.id in path else path
            raise BadInput(f"{name} has a bad rule. {error.problem}", error.next_step) from None
        if redacted(new.enforce) != new.enforce:
            raise BadInput(f"{path} has a secret in a rule", "Take it out of the rule.")


def rule_cautions(change: Change) -> Iterator[str]:
    if change.kind in ("forget", "rollback"):
        return
    yield from (LOSSES[each.fate] for each in rule_changes(change) if each.fate in LOSSES)
    for path, old, new in change.versions:
        stays = old and new and new.enforce and new.enforce == old.enforce
        if old and new and stays and old.text != new.text and not rules_still_fit(old, new.text):
            yield f"{path}: its words change and its rule does not. Check that they still agree"
