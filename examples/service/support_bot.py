"""A support bot that remembers each customer through `refl serve`. It does not import refl.

    REFL_KEY=KEY python examples/service/support_bot.py http://127.0.0.1:8765 CUSTOMER [URL#MODEL]

The key has the role agent. The bot reads your lines until the input ends. Without a model it only
shows what a model would get.
"""

import os
import sys
import uuid

import requests
from requests.adapters import HTTPAdapter, Retry


class Memory:
    def __init__(self, url: str, key: str, customer: str) -> None:
        self._url, self._customer, self._http = url, customer, requests.Session()
        self._http.headers["Authorization"] = f"Bearer {key}"
        # Both calls are safe to repeat.
        retry = Retry(5, allowed_methods=None, status_forcelist=(429, 503), backoff_factor=0.3)
        self._http.mount(url, HTTPAdapter(max_retries=retry))

    def context(self, question: str) -> str:
        body = {"query": question, "user": self._customer, "budget": 800}
        return self._post("context", body)["context"]

    def publish(self, session: str, messages: list[dict[str, str]]) -> None:
        body = {"session_id": session, "user_id": self._customer, "messages": messages}
        self._post("sessions", body)

    def _post(self, route: str, body: dict) -> dict:
        reply = self._http.post(f"{self._url}/v1/{route}", json=body, timeout=30)
        if not reply.ok:
            sys.exit(f"refl answered {reply.status_code}: {reply.text}")
        return reply.json()


def answer(messages: list[dict[str, str]], model: str | None) -> str:
    if not model:
        return f"(no model) My instructions would be:\n{messages[0]['content']}"
    url, _, name = model.partition("#")
    body = {"model": name, "messages": messages}
    reply = requests.post(f"{url}/chat/completions", json=body, timeout=120)
    reply.raise_for_status()
    return reply.json()["choices"][0]["message"]["content"]


def main(url: str, customer: str, model: str | None = None) -> None:
    memory = Memory(url, os.environ["REFL_KEY"], customer)
    session, history = uuid.uuid4().hex, []
    for line in filter(None, map(str.strip, sys.stdin)):
        system = f"You answer customers' questions.\n{memory.context(line)}"
        history.append({"role": "user", "content": line})
        reply = answer([{"role": "system", "content": system}, *history], model)
        history.append({"role": "assistant", "content": reply})
        print(reply)
        memory.publish(session, history)  # only the new turns count, so a crash loses nothing
    print(f"What I learned waits for review at {url}")


if __name__ == "__main__":
    if len(sys.argv) < 3 or "REFL_KEY" not in os.environ:
        sys.exit(__doc__)
    main(*sys.argv[1:])
