from entries import chat, leave_unused, put
from refl.recall import usage
from support import SHIP_DOCS


def test_status_shows_the_tiers_the_queue_and_use(store, ship_docs, refl):
    used, unused = put(store, "Use pnpm."), put(store, "Use tabs.")
    leave_unused(store, unused.paths[0], 20)
    store.record(chat("Ana: Old.", timestamp="2020-01-01"), chat("Ana: Café", session="s2"))
    store.curate()
    store.remember("Lint first.")
    store.recall("pnpm")
    store.context("pnpm")
    report = refl("status", "--json").json
    counts = {tier: held["count"] for tier, held in report["tiers"].items()}
    assert counts == {"semantic": 2, "procedural": 1, "episodic": 1, "archive": 1}
    assert report["tiers"]["procedural"]["bytes"] == len(SHIP_DOCS)
    assert report["tiers"]["episodic"]["bytes"] == 5
    assert [(each["id"], each["uses"]) for each in report["most_used"]] == [(used.id, 2)]
    assert report["least_used"][0]["id"] == unused.id
    assert (report["stale_entries"], report["oldest_pending_days"]) == (1, 0)
    assert "2 uses" in refl("status").out


def test_an_empty_store_has_empty_tiers(store):
    assert {held.count for held in store.status().tiers.values()} == {0}


def test_counts_survive_folding_and_a_torn_line(store, monkeypatch):
    monkeypatch.setattr(usage, "_LONGEST_LOG", 200)
    put(store, "Use pnpm.")
    for _ in range(12):
        store.recall("pnpm")
        with open(store.root / ".refl/local/usage.log", "ab") as log:
            log.write(b'\n[17, ["memo')
    assert store.status().most_used[0].use.times == 12
