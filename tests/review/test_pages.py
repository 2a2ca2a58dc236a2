"""Paged lists, and a reviewer who is bound to one user, on both back ends."""

import pytest

from refl import Store
from refl.api.store_pair import StorePair
from refl.errors import BadInput, NotFound
from refl.store import limits, records, together

pytestmark = pytest.mark.usefixtures("backend")
THINGS = ["apples", "bicycles", "candles", "drums", "engines", "ferns", "globes"]


def stage(store, thing, user=None, **options):
    return store.remember(f"Likes {thing}.", user, **options).staged[0]


def ids(changes):
    return [each.id for each in changes]


def all_pages(store, state, between=lambda page: None, **options):
    page = store.changes(state, limit=2, **options)
    found = list(page.changes)
    while page.next:
        between(page)
        page = store.changes(state, limit=2, cursor=page.next, **options)
        found += page.changes
    return found


def test_pages_keep_their_place_while_changes_are_decided(store):
    for thing in THINGS:
        stage(store, thing, session="s1")
    store.remember("Likes engines.", session="s2")
    pending = store.pending()
    assert pending[0].text == "Likes engines." and store.changes(limit=2).total == 7

    def decide(page):
        store.approve(page.changes[0].id)
        store.reject(page.changes[1].id, reason="No.")

    assert all_pages(store, "pending", decide) == pending
    assert all_pages(store, "approved") == store.log()
    assert all_pages(store, "rejected") == store.rejected()[::-1]
    assert [store.count(state) for state in ("pending", "approved", "rejected")] == [1, 3, 3]


@pytest.mark.parametrize("state", ["pending", "rejected", "approved"])
def test_each_list_can_be_narrowed(store, propose, state):
    first, second = stage(store, "apples", "Ann", session="s1"), stage(store, "drums", "Ann")
    other, skill = stage(store, "apples", "ann", session="s1"), propose()
    if state != "pending":
        decide = store.approve if state == "approved" else store.reject
        decide(*ids([first, second, other, skill]))

    def narrowed(**options):
        page = store.changes(state, **options)
        assert page.total == len(page.changes)
        return set(ids(page.changes))

    assert narrowed(user="Ann") == {first.id, second.id}
    assert narrowed(session="s1") == narrowed(words=" APPLE likes") == {first.id, other.id}
    assert narrowed(user="Ann", session="s1", kind="memory") == {first.id}
    assert narrowed(kind="skill") == narrowed(words=skill.id[:8]) == {skill.id}
    assert narrowed(words="a\0b \ud800", session="\0\ud800", user="\0") == set()


def test_a_bad_request_for_a_page_is_refused(store):
    stage(store, "apples"), stage(store, "drums")
    of_pending = store.changes(limit=1).next
    for state, options in [
        ("waiting", {}),
        ("pending", {"kind": "poem"}),
        ("approved", {"kind": "profile"}),
        ("pending", {"limit": 0}),
        ("pending", {"words": "a " * 99}),
        ("pending", {"cursor": "é\0"}),
        ("rejected", {"cursor": of_pending}),
    ]:
        with pytest.raises(BadInput):
            store.changes(state, **options)


def test_a_user_decides_their_own_changes(store):
    reviewer = store.reviewer_for("ann")
    first, second = stage(store, "apples", "ann"), stage(store, "drums", "ann")
    (edited,) = reviewer.edit(first.id, "Likes pears.", editor="ann").staged
    assert reviewer.outcome(first.id).id == edited.id
    reviewer.reject(second.id, reason="Not me.")
    assert reviewer.show(second.id).rejection == "Not me."
    assert reviewer.approve(edited.id, reviewer="ann")[0].reviewer == "ann"
    assert reviewer.rollback(edited.id).change.reverts == edited.id
    assert [reviewer.count(state) for state in ("pending", "rejected", "approved")] == [0, 1, 2]
    assert store.verify().ok


def test_to_a_user_no_other_change_exists(store):
    reviewer = store.reviewer_for("ann")
    pending = [stage(store, "apples", "bo"), stage(store, "apples")]
    approved = store.approve(*(stage(store, "drums", u, session="s").id for u in ("ann", "bo")))
    group = store.rollback(session="s", yes=True).change
    rejected = store.reject(stage(store, "ferns", "Ann").id)
    others = [*ids([*pending, approved[1], group]), *rejected, "0" * 12, approved[0].id[:11]]
    methods = "show diff outcome approve reject reopen editable omit_rules refresh take_back"
    for id in others:
        for name in (*methods.split(), "rollback", "edit"):
            with pytest.raises(NotFound, match="No change of this user"):
                getattr(reviewer, name)(id, *["Mine now."] * (name == "edit"))
    assert list(reviewer.approve_each(others).failed) == others
    assert reviewer.changes().total == reviewer.changes("rejected").total == 0
    assert ids(reviewer.changes("approved").changes) == [approved[0].id]
    with pytest.raises(BadInput, match="alone"):
        reviewer.changes(user="bo")
    assert store.pending() == pending


def test_a_full_queue_stops_only_its_own_user(store, monkeypatch):
    monkeypatch.setattr(limits, "QUEUE", 1)
    stage(store, "apples", "ann")
    with pytest.raises(BadInput, match="for this user"):
        stage(store, "drums", "ann")
    assert stage(store, "drums", "bo") and stage(store, "drums")


def test_one_user_cannot_fill_the_shared_queue(store, keep, monkeypatch):
    monkeypatch.setattr(limits, "SHARED_OF_A_USER", 1)
    shared = keep("The port is 1.").id
    (first,) = store.remember("The port is 2.", "ann", supersedes=shared, session="s1").staged
    store.remember("The port is 2.", "ann", supersedes=shared, session="s2")  # only more evidence
    with pytest.raises(BadInput, match="shared changes from this user"):
        store.remember("The port is 3.", "ann", supersedes=shared)
    assert store.remember("The port is 3.", "bo", supersedes=shared).staged
    assert stage(store, "apples", "ann")
    store.reject(first.id)
    assert store.remember("The port is 4.", "ann", supersedes=shared).staged


def test_one_users_work_reads_nothing_of_other_users(store, monkeypatch):
    others = [stage(store, thing, "bo") for thing in THINGS]
    store.reject(others[0].id)
    store.edit(others[1].id, "Likes boats.")
    store.rollback(store.approve(others[2].id, others[3].id)[0].id)
    store.recall("likes", user="bo")  # the caches read each receipt once
    read = []

    def watched(record, *args, real=records.check_head, **options):
        read.extend(file["path"] for file in record["files"])
        return real(record, *args, **options)

    monkeypatch.setattr(records, "check_head", watched)
    first, second = stage(store, "apples", "ann"), stage(store, "drums", "ann")
    reviewer = store.reviewer_for("ann")
    reviewer.reject(reviewer.edit(second.id, "Likes flutes.").staged[0].id)
    reviewer.outcome(second.id)
    reviewer.rollback(reviewer.approve(reviewer.show(first.id).id)[0].id)
    reviewer.reopen(first.id)
    for state in ("pending", "rejected", "approved"):
        assert reviewer.changes(state).changes
    assert read and not [path for path in read if "/bo/" in path]


def test_both_stores_of_a_project_are_one_list(backend, project, monkeypatch):
    monkeypatch.chdir(project)
    team = Store.init(project)
    pair = StorePair(together.around(project))
    for number, thing in enumerate(THINGS):
        stage(team if number % 2 else pair.own(), thing)
    assert all_pages(pair, "pending") == pair.pending() and pair.count() == 7
    shown = {each.id: each.sha256 for each in pair.pending()}
    assert not pair.approve_each(list(shown), shown=shown).failed
    assert all_pages(pair, "approved") == pair.log()
