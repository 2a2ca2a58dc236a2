"""A real server on a free port: in a thread of the test, or as the command."""

import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import httpx2

from refl.serve import running
from refl.serve.app import create_app
from refl.serve.keys import Keys


class Served(ExitStack):
    """`app` is set for a server in a thread, and `process` for the command."""

    def __init__(self, root, url, *, app=None, process=None):
        super().__init__()
        self.root, self.url, self.app, self.process = root, url, app, process

    def key(self, role, user=None, name=None):
        return Keys(self.root).add(name or f"the {role}", role, user)[0]

    def client(self, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        options = {"timeout": 60, "trust_env": False, "verify": False}  # spares loading the CAs
        return self.enter_context(httpx2.Client(base_url=self.url, headers=headers, **options))

    def agent(self, user=None, name=None):
        return self.client(self.key("agent", user, name))

    def reviewer(self, user=None, name=None):
        return self.client(self.key("reviewer", user, name))


@contextmanager
def in_thread(store, **options):
    """`options` are those of `create_app`."""
    app, listener = create_app(store, **options), running.listening("127.0.0.1", 0)
    ready, url = threading.Event(), running.address_of(listener)
    server = running.Server(app, ready.set)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        while not ready.wait(0.05):
            assert thread.is_alive(), "the server did not start"
        with Served(store.root, url, app=app) as served:
            yield served
    finally:
        server.should_exit = True
        thread.join()
        listener.close()


@contextmanager
def as_command(root, *args, env=None, stderr=None):
    """`refl serve`, whose log goes to the open file `stderr`."""
    command = [sys.executable, "-m", "refl", "serve", "--store", root, "--port", "0", *args]
    with subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=stderr,
        encoding="utf-8",
        env=os.environ | (env or {}),
    ) as process:
        try:
            found = re.search(r"https?://\S+", process.stdout.readline())
            assert found, "the server did not start"
            with Served(root, found[0], process=process) as served:
                yield served
        finally:
            process.terminate()


def ok(response, status=200):
    """The JSON of a response that has this status."""
    assert response.status_code == status, response.text
    return response.json()
