"""However a secret comes in, it is in no file of refl's afterwards, nor in git."""

import asyncio
import json

import pytest

from refl.adapters.openai_agents import Session
from support import chat, git, ran, said

SECRET = "Tr0ub4dor" + "Xk29"
SETTING = f"<password>{SECRET}</password>"


def rejected(store):
    (change,) = store.remember("Deploys wait for the nightly build.").staged
    store.reject(change.id, reason=f"It needs {SETTING}")


def approved(store):
    (change,) = store.remember("Deploys wait for the nightly build.").staged
    store.approve(change.id, reason=f"Checked with {SETTING}")


def sdk(*items):
    return lambda store: asyncio.run(Session(store, "s1").add_items(list(items)))


WAYS = {
    "learn": lambda store: store.learn(said(f"Always log in to staging with {SETTING}.")),
    "a command": lambda store: store.learn(
        chat("Deploy.", ran("ssh web", "denied", 1), ran(f"sshpass -p {SECRET} ssh web"))
    ),
    "record": lambda store: store.record(chat("Show it.", ran("cat pom.xml", SETTING))),
    "remember": lambda store: store.remember(f"Staging has {SETTING}", quote=SETTING),
    "a fix": lambda store: store.remember("Error: denied", type="error", fix=f"Set {SETTING}"),
    "a rejection": rejected,
    "an approval": approved,
    "an SDK's message": sdk({"role": "user", "content": SETTING}),
    "an SDK's call": sdk(
        {"type": "function_call", "name": "f", "arguments": json.dumps({"password": SECRET})}
    ),
    "an SDK's fields": sdk({"type": "local_shell_call", "action": {"env": {"DB_PASS": SECRET}}}),
    "an SDK's argument list": sdk(
        {"type": "local_shell_call", "action": {"command": ["sshpass", "-p", SECRET, "ssh"]}}
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_28_no_way_in_keeps_a_secret(store, tmp_path, way):
    WAYS[way](store)
    store.approve_each(None)
    store.recall("staging password")
    for file in {*tmp_path.rglob("*"), *store.root.rglob("*")}:
        assert SECRET.lower() not in str(file).lower()
        assert not file.is_file() or SECRET.lower().encode() not in file.read_bytes().lower(), file
    assert SECRET.lower() not in git(store.root, "log", "--all", "--patch").lower()
