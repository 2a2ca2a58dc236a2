import json
import shutil

import pytest

from entries import commit, put, repository
from refl import Store
from refl.enforce.in_force import in_force
from refl.store import receipts, together
from refl.store.layout import Layout, personal_store
from support import git


def against(program):
    return json.dumps([{"kind": "command", "commands": [program], "stops": f"{program} x"}])


def programs(*layouts, user=None, folder=None):
    found = in_force(layouts, user, folder or layouts[0].root)
    return sorted(each.rule.commands[0] for each in found.rules)


@pytest.fixture
def layout(store):
    return Layout.at(store.root)


@pytest.fixture(params=["just changed", "settled"])
def any_time(request, monkeypatch):
    """Folders that changed in the last two seconds take another path."""
    if request.param == "settled":
        monkeypatch.setattr("refl.store.stamps._COARSEST_TICK", -(10**9))


def test_a_rule_comes_back_from_the_cache_as_it_was_approved(store, layout, any_time):
    id = put(store, "No npm.", enforce=against("npm")).id
    first, second = (in_force([layout], None, store.root).rules for _ in range(2))
    assert first == second and first[0][:2] == (id, "No npm.")
    assert first[0].rule.stops.command == "npm x" and first[0].rule.commands == ("npm",)


def test_a_hand_edit_neither_adds_nor_lifts_a_rule(store, layout):
    file = store.root / put(store, "No npm.", enforce=against("npm")).paths[0]
    file.write_text(file.read_text().replace("npm", "git"))
    file.with_name("mine.md").write_text(file.read_text())
    assert programs(layout) == ["npm"]


def test_a_pending_rule_does_not_hold(store, layout):
    file = store.root / put(store, "Installs are slow here.").paths[0]
    commit(store)
    file.write_text(file.read_text().replace("---\n", f"---\nenforce: {against('npm')}\n", 1))
    (change,) = store.adopt(file).staged
    assert programs(layout) == []
    store.approve(change.id)
    assert programs(layout) == ["npm"]


def test_rules_follow_rollbacks_and_branches(store, layout, any_time):
    id = put(store, "No npm.", enforce=against("npm")).id
    commit(store)
    git(store.root, "switch", "-c", "other")
    put(store, "No yarn.", enforce=against("yarn"))
    commit(store)
    assert programs(layout) == ["npm", "yarn"]
    store.rollback(id=id)
    assert programs(layout) == ["yarn"]
    git(store.root, "switch", "main")
    assert programs(layout) == ["npm"]
    git(store.root, "merge", "other")
    assert programs(layout) == ["yarn"]


def test_scope(store, layout, tmp_path):
    app, web = (repository(tmp_path / n, f"https://git.invalid/a/{n}") for n in ("app", "web"))
    put(store, "All.", enforce=against("all"), expires="2999-01-01")
    put(store, "Old.", enforce=against("old"), expires="2020-01-01")
    put(store, "Ana's.", enforce=against("ana"), user="ana")
    put(store, "Ana's, broken.", enforce='[{"kind": "x"}]', user="ana")
    put(store, "The app's.", enforce=against("app"), project="git.invalid/a/app")
    assert programs(layout, folder=app) == ["all", "app"]
    assert programs(layout, folder=web, user="ana") == ["all", "ana"]
    assert programs(layout, folder=tmp_path, user="an") == ["all"]
    assert [len(in_force([layout], user, app).problems) for user in (None, "ana")] == [0, 1]


def test_once_it_is_shared_the_teams_copy_counts(project, refl, monkeypatch, any_time):
    monkeypatch.chdir(project)
    team, own = Store.init(project), Store.init(personal_store())
    id = put(own, "No npm.", enforce=against("npm")).id
    commit(own)
    layouts = together.around(project).existing
    assert [each.layout for each in in_force(layouts, None, project).rules] == layouts[1:]
    refl("share", id, "--yes")
    (shared,) = team.approve(team.pending()[0].id)
    for _ in range(2):
        assert [each.layout for each in in_force(layouts, None, project).rules] == layouts[:1]
    team.rollback(id=shared.id)
    assert programs(*layouts) == []


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda d: d.replace(b"npm", b"ngm")])
def test_a_damaged_cache_is_rebuilt(store, layout, any_time, damage):
    put(store, "No npm.", enforce=against("npm"))
    programs(layout)
    (cache,) = layout.caches.glob("index-rules-*")
    cache.write_bytes(damage(cache.read_bytes()))
    assert programs(layout) == ["npm"]


def test_rules_hold_with_no_place_for_a_cache(store, layout, any_time):
    put(store, "No npm.", enforce=against("npm"))
    shutil.rmtree(layout.caches, ignore_errors=True)
    layout.caches.write_text("in the way")
    assert programs(layout) == ["npm"]


def test_a_damaged_receipt_is_a_problem_until_it_is_mended(store, layout, any_time):
    id = put(store, "No npm.", enforce=against("npm")).id
    put(store, "No yarn.", enforce=against("yarn"))
    whole = (receipt := store.root / receipts.path_of(id)).read_bytes()
    receipt.write_text("{")
    (problem,) = in_force([layout], None, store.root).problems
    assert id in problem and programs(layout) == ["yarn"]
    receipt.write_bytes(whole)
    assert programs(layout) == ["npm", "yarn"] and not in_force([layout], None, store.root).problems
