"""`refl review --web`: the terminal's side of a review that is in the browser."""

import logging
import os
import sys
import threading
import webbrowser
from collections.abc import Callable

from refl.api import Store
from refl.cli.printing.output import say
from refl.propose import people
from refl.serve import running
from refl.serve.page.link import LIFETIME, Links
from refl.serve.page.local import local_app


def review_in_browser(store: Store, reviewer: str | None, place: str) -> None:
    """`place` is the address within the page at which it opens."""
    with store._in_view()[0]._workspace() as workspace:
        name = people.reviewer(workspace, reviewer)  # fails now if git knows nobody
    # Whoever did not open the link themselves learns here that someone else did.
    links = Links(name, place, on_use=lambda: say("The link was opened in a browser.", dim=True))
    logging.getLogger("refl.serve").setLevel(logging.WARNING)
    with running.listening("127.0.0.1", 0) as listener:
        address = running.address_of(listener)

        def new_link() -> str:
            link = f"{address}/#link={links.new_secret()}"
            print(f"\n  {link}\n", flush=True)
            return link

        def on_ready() -> None:
            say(f"Review in your browser. This link works once, for {LIFETIME // 60} minutes:")
            link = new_link()
            say("Enter prints another link. Ctrl-C ends the review.", dim=True)
            _in_background(lambda: _open(link))
            _in_background(lambda: _on_each_line(new_link))

        running.run(local_app(store, links), listener, on_ready)
    say(f"\n{len(store.pending())} still pending.")


def _open(link: str) -> None:
    """With no display, Python would start a text browser, which would take over the terminal."""
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ):
        webbrowser.open(link)


def _on_each_line(action: Callable[[], object]) -> None:
    # Not through `sys.stdin`, whose lock this thread would still hold when Python exits.
    while typed := os.read(sys.stdin.fileno(), 1024):
        if b"\n" in typed:
            action()


def _in_background(job: Callable[[], None]) -> None:
    threading.Thread(target=job, daemon=True).start()
