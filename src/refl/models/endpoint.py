"""Any OpenAI-compatible endpoint: vLLM, SGLang, llama-server, Ollama, hosted APIs."""

import json
import os
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import requests

from refl import http
from refl.errors import BadInput, Failed
from refl.models.addresses import key_variable
from refl.models.interface import Completion, Message, Prompt, Style, TransientError, newest_part
from refl.text import one_line

_PASSING_STATUSES = {408, 409, 425, 429, 500, 502, 503, 504, 529}


class Endpoint:
    """Named as `URL#MODEL`. Without a model, the endpoint must serve exactly one."""

    batch_size = at_once = 1
    sha256: str | None = None

    def __init__(self, spec: str, settings: Mapping[str, Any]) -> None:
        url, _, self._model = spec.partition("#")
        try:
            parts = urlsplit(url)
        except ValueError:
            raise BadInput("The model's address is not a URL", "Write it as URL#MODEL.") from None
        if "@" in parts.netloc or parts.query:
            raise BadInput(
                "A model's address may not hold a password or a query",
                f"Put the key in ${settings['api_key_variable']}.",
            )
        base = url.rstrip("/").removesuffix("/chat/completions")
        self._url = base if parts.path.strip("/") else f"{base}/v1"
        self.name = spec
        self._seconds, self.window = settings["model_seconds"], settings["context_tokens"]
        self._key_variable = key_variable(self._url, settings)
        self._key = os.environ.get(self._key_variable, "").strip()
        self.is_charged = not http.is_loopback(url)
        self._session = http.session(url)
        self._refused: set[str] = set()  # optional request fields that this server does not take

    def complete(self, prompt: Prompt, inputs: Sequence[str]) -> list[Completion]:
        return [self._complete(prompt, text) for text in inputs]

    def stream(self, messages: Sequence[Message], style: Style) -> Iterator[str]:
        optional = style._asdict() | {"stream": True}
        with self._chat(messages, optional) as reply:
            is_events = "event-stream" in reply.headers.get("Content-Type", "")
            if reply.status_code != 200 or not is_events:
                yield self._content(reply)
                return
            try:
                yield from _deltas(reply.iter_lines(None if reply.raw.chunked else 1))
            except requests.RequestException:
                raise TransientError("Its answer broke off", "Try again.") from None

    def close(self) -> None:
        self._session.close()

    def _complete(self, prompt: Prompt, text: str) -> Completion:
        taken = len(json.dumps(prompt.messages_with_schema(""))) // 3 + prompt.max_tokens
        part = newest_part(text, max(self.window - taken, 64))
        schema = {"name": "answer", "schema": prompt.schema, "strict": True}
        optional = {
            "response_format": {"type": "json_schema", "json_schema": schema},
            "temperature": 0,
            "max_tokens": max(prompt.max_tokens, self.window // 4),  # reasoning counts too
        }
        reply = self._chat(prompt.messages_with_schema(part.text), optional)
        return Completion(self._content(reply), part.truncated, _tokens(reply.json()))

    def _chat(self, messages: Sequence[Message], optional: dict[str, Any]) -> requests.Response:
        self._model = self._model or self._only_model()
        self.name = f"{self._url}#{self._model}"
        while True:
            body = {key: value for key, value in optional.items() if key not in self._refused}
            reply = self._send(
                "chat/completions", body | {"model": self._model, "messages": messages}
            )
            if reply.status_code not in (400, 422):
                return reply
            error = reply.text.replace("json_schema", "response_format")
            if not (refused := {key for key in body if key in error}):
                return reply
            self._refused |= refused

    def _content(self, reply: requests.Response) -> str:
        try:
            content = self._json(reply)["choices"][0]["message"]["content"]
        except (LookupError, TypeError):
            raise TransientError("Its reply is no chat completion", "Check the address.") from None
        except requests.RequestException:
            raise TransientError("Its answer broke off", "Try again.") from None
        return content if isinstance(content, str) else ""

    def _only_model(self) -> str:
        try:
            names = [str(each["id"]) for each in self._json(self._send("models"))["data"]]
        except (LookupError, TypeError):
            names = []
        if len(names) != 1:
            served = f" It serves: {one_line(', '.join(names), 200)}." if names else ""
            raise Failed("No model is named", f"Write {self._url}#MODEL.{served}")
        return names[0]

    def _send(self, path: str, body: dict[str, Any] | None = None) -> requests.Response:
        """requests' own timeout restarts with every byte, so the wait here is the real limit."""
        if not re.fullmatch(r"[!-~]*", self._key):
            raise Failed(f"${self._key_variable} has a space or an odd character", "Set it again.")
        result: Future[requests.Response] = Future()

        def send() -> None:
            try:
                result.set_result(
                    self._session.request(
                        "POST" if body else "GET",
                        f"{self._url}/{path}",
                        json=body,
                        headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                        timeout=self._seconds,
                        stream=bool(body and body.get("stream")),
                        allow_redirects=False,  # the conversation goes to the named address only
                    )
                )
            except Exception as error:  # raised again in the caller's thread
                result.set_exception(error)

        threading.Thread(target=send, daemon=True).start()
        try:
            return result.result(self._seconds)
        except (TimeoutError, requests.Timeout):
            problem = f"No answer in {self._seconds} s"
            raise TransientError(problem, "Raise `model_seconds`.", wait=0) from None
        except requests.exceptions.SSLError:
            raise Failed("Its TLS certificate was refused", "Check it, or use http://.") from None
        except requests.RequestException:
            raise TransientError(
                "It cannot be reached", "Start the server, or check the address."
            ) from None

    def _json(self, reply: requests.Response) -> Any:
        status = reply.status_code
        if status == 200:
            try:
                return reply.json()
            except ValueError:
                return None
        if status in (401, 403):  # the body is left out: servers echo part of the key
            raise Failed(f"It refused the key (HTTP {status})", f"Set ${self._key_variable}.")
        said = reply.text.replace(self._key, "[key]") if self._key else reply.text
        problem = f"HTTP {status} {one_line(said, 160)}".strip()
        if status not in _PASSING_STATUSES:
            raise Failed(problem, "Check the address and the model's name.")
        wait = _retry_after(reply.headers.get("Retry-After", "1"))
        if wait > self._seconds:
            raise Failed(problem, f"It asks for a wait of {wait:.0f} s; try again then.")
        raise TransientError(problem, "Try again later.", wait)


def _tokens(reply: dict[str, Any]) -> int:
    usage = reply.get("usage")
    total = usage.get("total_tokens") if isinstance(usage, dict) else None
    return total if isinstance(total, int) else 0


def _deltas(lines: Iterator[bytes]) -> Iterator[str]:
    is_whole = False
    for line in lines:
        data = line.removeprefix(b"data:").strip()
        if data == b"[DONE]":
            return
        if not line.startswith(b"data:"):
            continue
        try:
            for choice in json.loads(data)["choices"][:1]:
                is_whole |= bool(choice.get("finish_reason"))
                yield str((choice.get("delta") or {}).get("content") or "")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise TransientError(
                "It sent an error in place of its answer", "See its log."
            ) from None
    if not is_whole:
        raise TransientError("Its answer broke off", "Try again.")


def _retry_after(value: str) -> float:
    if re.fullmatch(r"\d+(\.\d+)?", value.strip()):
        return float(value)
    try:
        return max((parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds(), 0)
    except (ValueError, TypeError):
        return 1
