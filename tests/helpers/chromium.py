"""The Chromium on PATH, driven by Playwright."""

import shutil
from contextlib import contextmanager

NAMES = ("chromium", "chromium-browser", "google-chrome")
# Without these it calls home at every start.
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def program():
    return next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def launched(*flags, env=None):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        options = {"executable_path": program(), "args": [*_QUIET, *flags], "env": env}
        with playwright.chromium.launch(**options) as browser:
            yield browser
