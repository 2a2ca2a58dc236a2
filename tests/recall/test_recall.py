import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from entries import chat, commit, put, repository
from refl import BadInput, Store
from refl.recall import bitsets, entry_rows, indexing, strays
from refl.recall.index import approved_entries
from refl.store import ledger, receipts, stamps
from support import SHIP_DOCS, git, texts, write_skill


@pytest.fixture(params=["fresh", "settled"])
def any_age(request, monkeypatch):
    """Folders that changed a moment ago are listed anyway, which would hide a missed stamp."""
    if request.param == "settled":
        monkeypatch.setattr(stamps, "_COARSEST_TICK", 20_000_000)


def test_the_best_match_comes_first_across_memories_and_skills(store, keep, ship_docs):
    keep("Deploy staging on Mondays.")
    best = keep("Deploy production to us-west-2.")
    hits = store.recall("where is production deployed?")
    assert [hit.id for hit in hits][:1] == [best.id]
    assert (hits[0].tier, hits[0].reviewed, hits[0].path) == ("semantic", True, best.paths[0])
    assert len(store.recall("deploy", k=1)) == 1
    assert [(hit.id, hit.tier) for hit in store.recall("cache")] == [("ship-docs", "procedural")]


def test_an_unrelated_query_returns_nothing(store):
    put(store, "The best way to make a release is to use the script.")
    for query in ("what is the weather", "best way to make pasta", "", '"*', "the", "\0\ud800"):
        assert store.recall(query, episodes=True) == []
    assert len(store.recall("best way")) == 1


def test_each_user_sees_shared_entries_and_their_own(store):
    users = [None, "alice", "Alice", "../alice", "*"]
    for user in users:
        put(store, f"Editor of {user}.", user=user)
    for user in users:
        expected = {"Editor of None.", f"Editor of {user}."}
        assert set(texts(store.recall("editor", user=user))) == expected


def test_what_is_out_of_view_cannot_crowd_out_what_is_in_view(store, tmp_path):
    shop = repository(tmp_path / "a/app", "git@example.invalid:team/shop.git")
    blog = repository(tmp_path / "b/app", "https://example.invalid/team/blog")
    own = put(
        store, "The linter here is slow, so run it last.", project="example.invalid/team/shop"
    )
    for number in range(50):
        put(store, f"Linter {number}", user="bob")
        put(store, f"Linter {number}", project="example.invalid/team/blog")
        put(store, f"Linter {number}", expires="2001-01-01")
    assert [hit.id for hit in store.recall("linter", k=3, project=shop)] == [own.id]
    assert len(store.recall("linter", k=200, project=blog)) == 50
    assert len(store.recall("linter", k=200)) == 51
    with pytest.raises(BadInput, match="not a folder"):
        store.recall("linter", project=tmp_path / "nowhere")


def test_only_what_is_in_force_is_returned(store, keep):
    store.remember("The port is 1.")
    store.rollback(keep("The port is 2.").id)
    store.approve(store.forget(keep("The port is 3.").id).staged[0].id)
    edited = keep("The port is 4.")
    assert texts(store.recall("port")) == ["The port is 4."]
    file = store.root / edited.paths[0]
    file.write_text(file.read_text().replace("port is 4", "port is 5"))
    (adoption,) = store.approve(store.adopt().staged[0].id)
    assert [(hit.id, hit.text) for hit in store.recall("port")] == [(edited.id, "The port is 5.")]
    assert store.recall("4") == []
    store.rollback(adoption.id)
    assert texts(store.recall("port")) == ["The port is 4."]


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("שָׁלוֹם", "שלום"),
        ("בֵּית־סֵפֶר", "ספר"),
        ("التَّقْرِير", "تقرير"),
        ("ٱلرَّحْمَٰن", "الرحمن"),
        ("مـــرحبا", "مرحبا"),
        ("ܫܠܳܡܳܐ", "ܫܠܡܐ"),
        ("کتاب\u200cها", "كتاب"),  # noqa: RUF001
        ("می\u200cخواهم", "میخواهم"),  # noqa: RUF001
        ("за\u0301мок", "замок"),  # noqa: RUF001
        ("Ọ\u0300rọ\u0300", "oro"),
        ("de\u00adploy", "deploy"),
        ("लक्\u200dष्य", "लक्ष्य"),
    ],
)
def test_a_word_is_found_with_or_without_the_marks_that_writers_leave_out(store, marked, plain):
    put(store, f"1 {marked} 2")
    store.record(chat(f"Ana: 3 {plain} 4"))
    for query in (marked, plain):
        found = texts(store.recall(query, episodes=True))
        assert sorted(found) == [f"1 {marked} 2", f"3 {plain} 4"]


def test_a_vowel_sign_that_is_always_written_tells_words_apart(store):
    put(store, "दिन")
    assert store.recall("दान") == []


def test_identifiers_operators_and_other_scripts_are_plain_text(store):
    entries = {
        "Set max_retries to 3.": ['NEAR("max_retries" AND*', "maxRetries", "retry", "-max:^"],
        "Call parseHTTPHeader first.": ["parsehttpheader", "http header"],
        "Tokens are checked in src/auth/jwt.py.": ["src/auth/jwt.py", "jwt.py", "./auth"],
        "The engine is C++.": ["c++"],
        "The client is C#.": ["C#"],
        "Meet at the café in Łódź.": ["cafe", "CAFE\u0301", "lodz"],
        "Die Straße ist gesperrt.": ["strasse"],
        "我们只在周一部署服务，猫除外": ["部署", "什么时候部署？", "猫"],  # noqa: RUF001
        "テストはDockerで実行する": ["テスト", "ﾃｽﾄ", "docker"],
        "Запускайте тесты локально.": ["ТЕСТЫ", "тестов"],
        "배포는 월요일에": ["배포"],
        "The configuration is in PostgreSQL.": ["config", "postgres"],
        "Ana bought two mice.": ["who buys a mouse?", "Ana's"],
    }
    for text in entries:
        put(store, text)
    for text, queries in entries.items():
        for query in queries:
            assert texts(store.recall(query)) == [text], query
    for unrelated in ("我们今天吃什么", "料理をする", "@shared", "post", "\u0301 \u05b0"):
        assert store.recall(unrelated) == []


def test_a_whole_identifier_beats_its_parts(store):
    exact = put(store, "Production runs in us-west-2 and nowhere else at all.")
    put(store, "Go west 2 times.")
    assert store.recall("us-west-2")[0].id == exact.id


def test_recency_and_importance_order_equal_matches_and_are_explained(store, refl):
    old = put(store, "Queue alpha.", approved_at="2020-01-01T00:00:00Z")
    new, vital = put(store, "Queue beta."), put(store, "Queue gamma.", importance=5)
    hits = refl("recall", "queue", "--explain", "--json").json
    assert [hit["id"] for hit in hits] == [vital.id, new.id, old.id]
    for hit in hits:
        why = hit["explanation"]
        factor = 0.8 + 0.05 * why["recency"] + 0.15 * why["importance"]
        assert hit["score"] == pytest.approx(sum(why["parts"].values()) * factor, abs=0.001)
    assert "recency 0.00, importance 0.50" in refl("recall", "queue", "--explain").out
    assert store.recall("queue alpha")[0].id == old.id


def test_common_words_are_searched_as_exactly_as_rare_ones(store):
    changes = [
        put(store, f"Service {n} has the colour {('red', 'blue')[n % 2]}.") for n in range(240)
    ]
    assert store.recall("service 77 colour")[0].id == changes[77].id
    assert len(store.recall("blue", k=500)) == 120
    for change in changes[1:60:2]:
        (store.root / receipts.path_of(change.id)).unlink()
        (store.root / change.paths[0]).unlink()
    assert (len(store.recall("blue", k=500)), len(store.recall("service", k=500))) == (90, 210)


def test_bit_sets_find_the_heaviest_rows():
    rng = random.Random(1)
    for _ in range(50):
        sets = [(rng.sample(range(300), rng.randrange(200)), rng.randint(1, 15)) for _ in range(6)]
        among, k = rng.sample(range(300), 40), rng.randint(1, 50)
        sums = {row: (sum(weight for rows, weight in sets if row in rows), row) for row in among}
        weighted = [(bitsets.from_rows(rows), weight) for rows, weight in sets]
        found = bitsets.heaviest(weighted, bitsets.from_rows(among), k)
        assert sorted(found) == sorted(sorted(among, key=sums.get)[-k:])


def test_the_index_follows_a_branch_switch_and_a_pull(store, keep, tmp_path, any_age, caplog):
    keep("Use pnpm.")
    git(tmp_path, "clone", store.root, "clone")
    clone = Store.open(tmp_path / "clone")
    git(store.root, "switch", "-c", "side")
    keep("Pin pnpm to version 9.")
    for branch, found in (("side", 2), ("main", 1), ("side", 2), ("main", 1)):
        git(store.root, "switch", branch)
        assert len(store.recall("pnpm")) == found
    assert len(clone.recall("pnpm")) == 1
    git(clone.root, "pull", "origin", "side")
    assert len(clone.recall("pnpm")) == 2
    assert not caplog.text


def test_only_what_changed_is_read_again(store, keep, monkeypatch):
    keep("Use pnpm.")
    store.recall("pnpm")
    added, read, original = keep("Use tabs."), [], entry_rows.read_row
    monkeypatch.setattr(
        entry_rows, "read_row", lambda *args: read.append(args[1]) or original(*args)
    )
    assert len(store.recall("tabs")) == len(store.recall("tabs")) == 1
    assert read == added.paths


@pytest.mark.parametrize("small", [1000, 0])
@pytest.mark.parametrize("fault", ["edit", "new file", "no receipt", "new skill"])
def test_a_file_that_no_receipt_explains_is_left_out_with_a_warning(
    store, keep, caplog, monkeypatch, any_age, fault, small
):
    monkeypatch.setattr(strays, "_SMALL_STORE", small)
    change = keep("Use pnpm.")
    file = store.root / change.paths[0]
    assert len(store.recall("pnpm")) == len(store.recall("pnpm")) == 1
    if fault == "edit":
        file.write_text("Never use yarn.")
    elif fault == "new file":
        file.with_name("new.md").write_text("Use yarn.")
    elif fault == "no receipt":
        (store.root / receipts.path_of(change.id)).unlink()
    else:
        write_skill(store.root / "skills/yarn", SHIP_DOCS.replace("ship-docs", "yarn"))
    for _ in range(2):
        caplog.clear()
        assert texts(store.recall("pnpm yarn")) == ["Use pnpm."] * fault.startswith("new")
        assert caplog.text.count("refl adopt") == 1


def test_a_small_store_warns_of_an_edit_that_the_query_does_not_find(store, keep, caplog, any_age):
    file = store.root / keep("Use pnpm.").paths[0]
    store.recall("yarn")
    file.write_text("Use yarn.")
    assert store.recall("yarn") == []
    assert "refl adopt" in caplog.text


def test_a_damaged_receipt_counts_again_once_it_is_mended(store, caplog, any_age):
    file = store.root / receipts.path_of(put(store, "Use pnpm.").id)
    commit(store)
    data = file.read_bytes()
    file.write_text("{")
    assert store.recall("pnpm") == []
    assert "is damaged" in caplog.text
    file.write_bytes(data)
    assert len(store.recall("pnpm")) == 1


@pytest.mark.parametrize("cache", [indexing.FILE, ledger.FILE])
@pytest.mark.parametrize("fault", ["deleted", "garbage", "cut", "late pages", "table", "folder"])
def test_a_lost_or_damaged_cache_is_rebuilt(store, cache, fault):
    put(store, "Use pnpm.")
    store.recall("pnpm")
    file = store.root / ".refl/local" / cache
    data = file.read_bytes()
    if fault == "deleted":
        file.unlink()
    elif fault == "folder":
        shutil.rmtree(file.parent)
    elif fault == "table":
        with closing(sqlite3.connect(file)) as db:
            db.executescript("DROP TABLE IF EXISTS words; DROP TABLE IF EXISTS files")
    else:
        kept = {"garbage": 0, "cut": len(data) // 2, "late pages": 4 * 4096}[fault]
        file.write_bytes(data[:kept] + b"x" * (len(data) - kept) * (fault != "cut"))
    put(store, "Use tabs.")
    assert len(store.recall("pnpm tabs")) == 2


def test_a_model_that_is_named_but_missing_is_reported_and_done_without(store, refl):
    put(store, "Use pnpm.")
    store.configure("embedding_model", "missing.gguf")
    result = refl("recall", "pnpm")
    assert "Use pnpm." in result.out
    assert "without the embedder" in result.err
    assert refl("recall", "pnpm", env={"REFL_MODEL": "none"}).err == ""


def test_proposers_find_entries_in_every_scope(store, ship_docs):
    put(store, "Use pnpm here.", user="alice", expires="2001-01-01")
    error = put(store, "Install Graphviz.", signature="dot: not found")
    with store._workspace() as space, approved_entries(space.layout, space.ledger) as entries:
        assert [entry.text for _, entry in entries.near("pnpm docs", 5)] == ["Use pnpm here."]
        assert [e.path for e in entries.where("signature", ["dot: not found"])] == error.paths
