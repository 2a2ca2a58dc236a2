"""The one set-up of an HTTP session. `requests` is slow to import, so it is loaded on use."""

from __future__ import annotations

import re
from contextlib import suppress
from ipaddress import ip_address
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    import requests


def is_loopback(url: str) -> bool:
    with suppress(ValueError):
        host = urlsplit(url).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    return False


def without_credentials(text: str) -> str:
    """The text with the user, password and query taken out of each address in it."""
    return re.sub(r"(://)(?:[^/\s]*@)?([^\s?]*)(?:\?\S*)?", r"\1\2", text)


def session(address: str, retries: int = 0) -> requests.Session:
    """A session for this server. One on this machine gets no proxy, and no login from .netrc.

    `retries` repeats a POST too, so it is only for servers where no request changes anything.
    """
    import requests
    from requests.adapters import HTTPAdapter, Retry

    opened = requests.Session()
    opened.trust_env = not is_loopback(address)
    if retries:
        retry = Retry(
            total=retries,
            backoff_factor=0.5,
            status_forcelist=(429, 500, 502, 503, 504),
            allowed_methods=None,
            raise_on_status=False,
            respect_retry_after_header=False,  # refl must not hang for as long as a server likes
        )
        for scheme in ("http://", "https://"):
            opened.mount(scheme, HTTPAdapter(max_retries=retry))
    return opened


def explain(address: str, error: Exception) -> str:
    """The address and the cause. The error's own text could hold a mirror's password."""
    from requests import exceptions

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        cause = f"HTTP {error.response.status_code}"
    elif isinstance(error, exceptions.SSLError):
        cause = "its certificate is not trusted"
    elif isinstance(error, exceptions.ConnectionError | exceptions.Timeout):
        cause = "no answer"
    elif isinstance(error, exceptions.MissingSchema | exceptions.InvalidSchema):
        cause = "not an http or https address"
    else:
        cause = "an incomplete or malformed answer"
    return f"{without_credentials(address)} ({cause})"
