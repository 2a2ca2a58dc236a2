"""The capable models that are already here, and could read a host's sessions."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from urllib.parse import urlsplit

from refl import http
from refl.hosts.interface import Host
from refl.models import choice, library
from refl.models.addresses import PROVIDERS, key_variable
from refl.models.catalog import PRESETS

# Those of Ollama, LM Studio, llama-server and vLLM.
_USUAL_SERVERS = " ".join(f"http://127.0.0.1:{port}/v1" for port in (11434, 1234, 8080, 8000))
_PROBE_SECONDS = 1
# A name goes into a setting, where `||` would start a second backend.
_PLAIN_NAME = re.compile(r"[\w.:/@~+-]{1,200}")
_PLAIN_ADDRESS = re.compile(r"https?://[\w.:\[\]-]+(?:/[\w./~%-]*)?")
# Ollama also lists models that it runs on its makers' servers.
_NOT_A_LOCAL_READER = re.compile(r"(?i)embed|rerank|cloud")


@dataclass(frozen=True)
class Candidate:
    model: str  # as a setting names it
    destination: str  # where the text would go, in words
    is_charged: bool


def of_host(host: Host, settings: choice.Settings) -> list[Candidate]:
    """The one who has already seen this host's sessions, if refl can call it."""
    if program := host.program:
        vendor = host.vendor
        where = f"{vendor} or the provider that you set, through your own `{program}` and its login"
        return [Candidate(program, where, True)] if shutil.which(program) else []
    provider, address, model = host.endpoint()
    url = str(address or PROVIDERS.get(str(provider), [""])[0]).rstrip("/")
    if not model or not _PLAIN_ADDRESS.fullmatch(url) or not _PLAIN_NAME.fullmatch(str(model)):
        return []
    where = f"{model} at {url}, which {host.title} is set to use"
    if not http.is_loopback(url):
        variable = key_variable(url, settings)
        lacking = "" if os.environ.get(variable) else " (not set yet)"
        where += f", with the key in ${variable}{lacking}"
    return [Candidate(f"{url}#{model}", where, not http.is_loopback(url))]


def on_this_machine() -> list[Candidate]:
    return [*_served(), *_pulled()]


def _served() -> Iterator[Candidate]:
    servers = os.environ.get("REFL_LOCAL_SERVERS", _USUAL_SERVERS).split()
    for url in filter(http.is_loopback, servers):
        for model in _models_at(url.rstrip("/")):
            is_reader = choice.seems_capable(model) and not _NOT_A_LOCAL_READER.search(model)
            if is_reader and _PLAIN_NAME.fullmatch(model):
                where = f"{model}, on this machine's server at {urlsplit(url).netloc}"
                yield Candidate(f"{url}#{model}", where, False)


def _models_at(url: str) -> list[str]:
    """Anything may be listening there, so it is sent no key, and any odd answer means none."""
    import requests

    with http.session(url) as session, suppress(requests.RequestException, LookupError, TypeError):
        reply = session.get(f"{url}/models", timeout=_PROBE_SECONDS, allow_redirects=False)
        return [str(each["id"]) for each in reply.json()["data"]]
    return []


def _pulled() -> Iterator[Candidate]:
    presets = {preset.source: name for name, preset in PRESETS.items()}
    for file in library.installed() if find_spec("llama_cpp") else ():
        if choice.seems_capable(file.source) and not _NOT_A_LOCAL_READER.search(file.name):
            where = f"{file.name}, which runs inside refl, so nothing leaves this machine"
            yield Candidate(presets.get(file.source, file.source), where, False)
