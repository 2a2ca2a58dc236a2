"""Rules for the entries that were approved without one, and for those that are merged."""

from refl.curate.proposals import Proposals
from refl.curate.rules import propose_rules
from refl.propose.staging import Staging
from ruling import PNPM, VAGUE, only, programs, pulled, rules


def curated(store):
    result = Staging()
    with store._workspace() as workspace, workspace.entries() as entries:
        propose_rules(proposals := Proposals(workspace, result), entries)
        proposals.finish()
    return result


def older(store, text):
    """Approved by a release that had no rules."""
    file = store.root / f"memories/shared/{len(store.log())}.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"{text}\n")
    return store.approve(only(store.adopt()).id)[0]


def test_an_older_entry_is_offered_its_rule_once(store):
    pulled(store, PNPM, "owner: bo")
    older(store, VAGUE)
    change = only(curated(store))
    assert (change.summary, programs(change)) == (f"Enforce: {PNPM}", {"npm"})
    assert "owner: bo" in store.diff(change.id) and not curated(store).staged
    store.reject(change.id)
    assert not curated(store).staged


def test_a_rule_that_was_declined_removed_or_undone_is_not_offered(store, keep):
    keep(PNPM, enforce=False)
    store.approve(only(store.omit_rules(only(store.remember("Never use yarn.")).id)).id)
    store.approve(only(store.enforce(keep("Never force-push.").id, remove=True)).id)
    file = store.root / keep("Never edit vendor/.").paths[0]
    file.write_text("Never edit vendor/.\n")
    store.approve(only(store.adopt()).id)
    older(store, "Never use pip.")
    store.rollback(store.approve(only(curated(store)).id)[0].id)
    assert not curated(store).staged


def test_a_few_wait_at_a_time(store):
    for name in ("vendor", "dist", "build", "generated", "migrations", "third_party", "out"):
        older(store, f"Never edit {name}/.")
    first = curated(store)
    assert len(first.staged) == 5 and "curate again" in first.skipped[0].reason
    assert not curated(store).staged
    store.reject(*(each.id for each in first.staged))
    assert len(curated(store).staged) == 2


def test_a_merge_keeps_the_rule_of_the_entry_that_goes(store):
    older(store, "Take good care of the cluster, always.")
    goes = older(store, VAGUE)
    store.approve(only(store.enforce(goes.id, commands="kubectl delete")).id)
    (merge,) = (each for each in store.curate().staged if each.summary.startswith("Merge"))
    assert "removes a rule" not in merge.warnings
    store.approve(merge.id)
    (rule,) = store.enforce(store.log()[-1].id).rules
    assert rule.commands == ("kubectl delete",) and not rules(store.log()[-1])
