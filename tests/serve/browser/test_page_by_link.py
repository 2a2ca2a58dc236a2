"""`refl review --web`, and who else might try to use it."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from page_driver import REBOUND
from refl import Store
from refl.cli.shared import stores
from refl.store.layout import personal_store
from ruling import only
from terminal import Terminal

TEA = "Lunch is at noon."


@pytest.fixture
def both(project, monkeypatch):
    monkeypatch.chdir(project)
    Store.init(project)
    return stores.opened(None)


@pytest.fixture
def review(both, tmp_path):
    """The command in a terminal, with a browser that only notes what it was to open."""
    opener = tmp_path / "opener"
    opener.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    opener.chmod(0o755)
    terminals = []

    def review(*args, **env):
        terminals.append(
            Terminal("review", "--web", *args, size=(120, 30), BROWSER=str(opener), **env)
        )
        return terminals[-1], links(terminals[-1].shows("Ctrl-C"))[0]

    yield review
    for each in terminals:
        each.child.close(force=True)


def links(screen):
    return re.findall(r"http://127\.0\.0\.1:\d+/#link=[\w-]+", screen)


@contextmanager
def another_site():
    """An empty page on another port. Gives its address, and the headers that it was sent."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(str(self.headers))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<!doctype html><title>Another site</title><body>")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", heard
        finally:
            server.shutdown()


def test_the_link_works_once_on_both_stores_and_the_receipt_names_the_person(
    both, review, visit, tmp_path
):
    only(both.remember_for(True, TEA, None))
    terminal, link = review()
    reviewer, requests = visit("about:blank"), []
    reviewer.page.on("request", lambda each: requests.append(each))
    reviewer.page.goto(link)
    reviewer.opens(TEA)
    assert (tmp_path / "opened").read_text() == f"{link}\n"
    address, _, secret = link.partition("/#link=")
    assert secret not in reviewer.page.url
    assert all(each.url.startswith(address) for each in requests)
    assert not any(secret in str(each.headers) + each.url.partition("#")[0] for each in requests)

    for audience, listed in (("shared", ()), ("private", (TEA,))):
        reviewer.page.goto(f"{address}/#/queue?audience={audience}")
        reviewer.sees(f"{len(listed)} change", ".tally")
        reviewer.lists(*listed)

    second = visit(link)
    second.sees("That link was used already", "main")
    reviewer.page.reload()
    reviewer.sees("Approving commits it to your own store")
    reviewer.press("w")
    reviewer.is_told("Now for the team, quotes too")
    reviewer.approve()
    reviewer.is_told("Approved")
    (approved,) = both.team.log()
    assert (approved.reviewer, approved.approval.via) == ("Tester <tester@example.invalid>", "web")
    assert Store.open(personal_store()).log() == []

    screen = terminal.press("\r", "opened in a browser")
    while len(links(screen)) < 2:
        screen = terminal.shows()
    second.page.goto(links(screen)[1])
    second.sees("Nothing pending")
    screen = terminal.press("\x03", "0 still pending")
    assert terminal.wait() == 0 and screen.count(secret) == 1 and "Traceback" not in screen


def test_it_opens_at_a_change_and_an_agents_shell_is_named_in_the_receipt(both, review, visit):
    both.remember("Staging is on port 5433.")
    change = only(both.remember(TEA))
    reviewer = visit(review(change.id[:6], CLAUDECODE="1")[1])
    reviewer.opens(TEA)
    reviewer.approve()
    reviewer.is_told("Approved")
    assert both.log()[0].reviewer.startswith("claude-code in the shell of Tester")


def test_another_port_and_a_rebound_name_can_neither_read_nor_approve(both, review, visit):
    change = only(both.remember(TEA))
    link = review()[1]
    address, reviewer = link.partition("/#")[0], visit(link)
    reviewer.opens(TEA)
    token = reviewer.page.evaluate("Object.values(localStorage)[0]")
    page = reviewer.page.context.new_page()  # of the same browser, which is signed in
    with another_site() as (other, heard):
        page.goto(other)
        answers = page.evaluate(
            """async ([address, id, sha256, token]) => {
                const approve = `${address}/v1/changes/${id}/approve`;
                const body = JSON.stringify({ sha256 });
                const post = { method: "POST", body, credentials: "include" };
                const headers = { Authorization: `Bearer ${token}` };
                const read = (...request) => fetch(...request).then((it) => it.text(), () => "");
                const frame = Object.assign(document.createElement("iframe"), { src: address });
                document.body.append(frame);
                await new Promise((resolve) => (frame.onload = resolve));
                return [
                    await read(approve, { ...post, mode: "no-cors" }),
                    await read(approve, post),
                    await read(approve, { ...post, headers }),
                    await read(`${address}/v1/review/queue`, { headers }),
                    Object.values(localStorage).join(),
                ];
            }""",
            [address, change.id, change.sha256, token],
        )
    assert answers == [""] * 5 and not any(token in each or "Cookie" in each for each in heard)
    assert page.frames[1].url.startswith("chrome-error:")

    assert page.goto(address.replace("127.0.0.1", REBOUND)).status == 403
    asking = "(token) => fetch('/v1/changes', { headers: { Authorization: `Bearer ${token}` } })"
    assert page.evaluate(f"(token) => ({asking})(token).then((it) => it.status)", token) == 403
    assert both.log() == []
