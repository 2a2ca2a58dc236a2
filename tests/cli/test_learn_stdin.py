import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from sessions import Hermes
from support import said, texts, user

RULE = "Never force-push to main."
DATA = json.dumps(said(RULE))
LEARN = [sys.executable, "-m", "refl", "learn"]


def test_40_learn_reads_a_pipe(store, refl):
    assert refl("learn", "-", "--json", stdin=DATA).json["staged"][0]["text"] == RULE
    assert "not a transcript" in refl("learn", "-", code=2).err


@pytest.mark.parametrize("name", ["-", "/dev/stdin", "/dev/fd/0"])
@pytest.mark.parametrize("blocking", [True, False])
def test_40_learn_reads_a_socket(store, name, blocking):
    ours, theirs = socket.socketpair()
    theirs.setblocking(blocking)
    with ours, theirs, subprocess.Popen([*LEARN, name], stdin=theirs) as child:
        theirs.close()
        ours.sendall(DATA.encode() + b"\n" * 1_000_000)  # more than its buffer holds
        ours.shutdown(socket.SHUT_WR)
    assert child.returncode == 0 and texts(store.pending()) == [RULE]


def test_40_learn_reads_a_redirected_database(store, tmp_path):
    hermes = Hermes(tmp_path / "state.db")
    hermes.start("h1", user(RULE))
    hermes.db.close()
    with hermes.path.open("rb") as file:
        subprocess.run([*LEARN, "-"], stdin=file, check=True)
    assert texts(store.pending()) == [RULE]


def test_a_closed_input_is_refused_and_a_file_may_be_named_dash(store, refl):
    done = subprocess.run([*LEARN, "-"], preexec_fn=lambda: os.close(0), capture_output=True)
    assert done.returncode == 2 and b"Nothing is piped" in done.stderr
    Path("-").write_text(DATA)
    assert RULE in refl("learn", "./-").out
