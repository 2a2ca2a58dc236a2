import pytest

from refl import Store
from refl.errors import BadInput
from refl.serve.keys import Keys
from service import ok
from support import git


def test_a_key_is_printed_once_and_holds_until_it_is_revoked(store, served, refl):
    made = refl("keys", "add", "Ann", "--role", "reviewer", "--user", "ann", "--json").json
    client, secret = served.client(made["key"]), made.pop("key")
    me = {"id": made["id"], "name": "Ann", "role": "reviewer", "user": "ann"}
    assert ok(client.get("/v1/me")) == me
    assert refl("keys", "list", "--json").json == [made]
    assert not any(secret.encode() in f.read_bytes() for f in store.root.rglob("*") if f.is_file())
    assert git(store.root, "status", "--porcelain") == ""

    assert "Ann, for the user ann" in refl("keys", "revoke", made["id"]).out
    assert client.get("/v1/me").headers["www-authenticate"] == "Bearer"
    assert "revoked" in ok(client.get("/v1/me"), 401)["message"]


def test_a_shell_can_capture_the_key_and_no_database_is_needed(store, refl):
    out = refl("keys", "add", "bot", "--role", "agent", env={"REFL_DATABASE": "nonsense"}).out
    assert Keys(store.root).caller_with(out.strip()).name == "bot"


def test_a_name_revokes_all_of_its_owners_keys(store):
    keys = Keys(store.root)
    secrets = [keys.add(name, "agent")[0] for name in ("bot", "bot", "bot2")]
    assert len(keys.revoke("bot")) == 2
    assert [bool(keys.caller_with(each)) for each in secrets] == [False, False, True]
    with pytest.raises(BadInput, match="No key"):
        keys.revoke("bot")


@pytest.mark.parametrize(
    "given",
    [("", "agent"), ("a\nb", "agent"), ("a", "admin"), ("a", "agent", ""), ("a", "agent", "b\0")],
)
def test_a_bad_name_role_or_user_makes_no_key(store, given):
    with pytest.raises(BadInput):
        Keys(store.root).add(*given)
    assert Keys(store.root).all() == []


def test_a_key_opens_only_its_own_store_of_a_repository(project):
    one, other = (Keys(Store.init(project / name).root) for name in ("one", "other"))
    secret, _ = one.add("bot", "agent")
    assert one.caller_with(secret)
    assert (other.caller_with(secret), other.all()) == (None, [])


@pytest.mark.parametrize(
    "damage", [lambda text: text[:20], lambda text: text.replace('"ann"', '""')]
)
def test_a_damaged_key_opens_nothing_and_is_reported(store, caplog, damage):
    secret, _ = Keys(store.root).add("Ann", "reviewer", "ann")
    (file,) = store.root.glob(".git/refl/keys/*")
    file.write_text(damage(file.read_text()))
    assert Keys(store.root).caller_with(secret) is None
    assert file.name in caplog.text
