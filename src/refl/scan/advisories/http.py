"""What the API client and the download share."""

import requests
from requests.adapters import HTTPAdapter, Retry

from refl.scan.addresses import without_credentials

WAIT = 30  # seconds without an answer


def session() -> requests.Session:
    retry = Retry(
        total=2,
        backoff_factor=0.5,
        status_forcelist=(429, 500, 502, 503, 504),
        allowed_methods=None,  # the API's POST only reads
        raise_on_status=False,
        respect_retry_after_header=False,  # a scan must not hang for as long as a server likes
    )
    opened = requests.Session()
    for scheme in ("http://", "https://"):
        opened.mount(scheme, HTTPAdapter(max_retries=retry))
    return opened


def explain(address: str, error: Exception) -> str:
    """The address and the cause. The error's own text could hold a mirror's password."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        cause = f"HTTP {error.response.status_code}"
    elif isinstance(error, requests.exceptions.SSLError):
        cause = "its certificate is not trusted"
    elif isinstance(error, requests.ConnectionError | requests.Timeout):
        cause = "no answer"
    elif isinstance(error, requests.exceptions.MissingSchema | requests.exceptions.InvalidSchema):
        cause = "not an http or https address"
    else:
        cause = "an incomplete or malformed answer"
    return f"{without_credentials(address)} ({cause})"
