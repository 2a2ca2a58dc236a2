"""Resumable, checked downloads from Hugging Face, or from the mirror in $HF_ENDPOINT."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin, urlsplit

import requests

from refl import http
from refl.errors import BadInput, Failed
from refl.models.interface import Progress
from refl.models.library import hash_file

_SECONDS = 120


class RemoteFile(NamedTuple):
    name: str
    size: int
    sha256: str | None  # the hub publishes it for large files only


class Repository:
    """Fixed at the revision that is newest when it is opened."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
        self._headers = {"Accept-Encoding": "identity"}
        if token := os.environ.get("HF_TOKEN", "").strip():
            self._headers["Authorization"] = f"Bearer {token}"
        try:
            listing = self._request("GET", f"{self._hub}/api/models/{name}").json()
            self.revision: str = listing["sha"]
            self.files: list[str] = [each["rfilename"] for each in listing["siblings"]]
        except (ValueError, LookupError, TypeError):
            raise Failed(f"{self._hub} did not list {name}", "Check $HF_ENDPOINT.") from None

    def describe(self, name: str) -> RemoteFile:
        # The hash is in the hub's own answer; the storage that it redirects to has other tags.
        url = self._url(name)
        for _ in range(5):
            headers = self._request("HEAD", url, allow_redirects=False).headers
            following = urljoin(url, headers.get("Location", ""))
            if following == url or urlsplit(following).netloc != urlsplit(url).netloc:
                break
            url = following
        tag = headers.get("X-Linked-Etag") or headers.get("ETag", "")
        tag = tag.removeprefix("W/").strip('"')
        size = int(headers.get("X-Linked-Size") or headers.get("Content-Length", "0"))
        return RemoteFile(name, size, tag if re.fullmatch("[0-9a-f]{64}", tag) else None)

    def download(self, file: RemoteFile, target: Path, progress: Progress) -> str:
        """Complete whatever part of the file is at `target`, and return its sha256."""
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch()
        for _ in range(3):
            if file.size and target.stat().st_size >= file.size:
                break
            try:
                self._continue(file, target, progress)
            except requests.RequestException:
                continue
            if not file.size:
                break
        if target.stat().st_size < file.size:
            raise Failed(f"The download of {file.name} broke off", "Pull again; it resumes.")
        digest = hash_file(target)
        if file.sha256 and digest != file.sha256:
            target.unlink()
            raise Failed(f"{file.name} does not match its published sha256", "Pull it again.")
        return digest

    def _continue(self, file: RemoteFile, target: Path, progress: Progress) -> None:
        done = target.stat().st_size if file.size else 0
        wanted = {"Range": f"bytes={done}-"} if done else {}
        with self._request("GET", self._url(file.name), wanted, stream=True) as reply:
            done = done if reply.status_code == 206 else 0
            with target.open("ab" if done else "wb") as out:
                for chunk in reply.iter_content(1 << 16):
                    done += out.write(chunk)
                    progress(f"{self.name.partition('/')[2]}: {file.name}", done, file.size)

    def _url(self, name: str) -> str:
        return f"{self._hub}/{self.name}/resolve/{self.revision}/{quote(name)}"

    def _request(
        self, method: str, url: str, headers: dict[str, str] | None = None, **options: Any
    ) -> requests.Response:
        headers = self._headers | (headers or {})
        try:
            with http.session(url) as session:
                reply = session.request(method, url, headers=headers, timeout=_SECONDS, **options)
        except requests.RequestException:
            raise Failed(
                f"{self._hub} cannot be reached", "Check the network, then pull again."
            ) from None
        if reply.status_code in (401, 403, 404):
            raise BadInput(
                f"{self.name} is not available (HTTP {reply.status_code})",
                "Check its name; a gated model needs $HF_TOKEN.",
            )
        if not reply.ok:
            raise Failed(f"{self._hub} answered HTTP {reply.status_code}", "Pull again later.")
        return reply
