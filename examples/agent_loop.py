"""Your own agent loop with refl: `python examples/agent_loop.py STORE [URL#MODEL]`.

It reads your lines until the input ends. Without a model it only shows what a model would get.
"""

import sys
import uuid

import requests

from refl import Store


def answer(messages: list[dict[str, str]], model: str | None) -> str:
    if not model:
        return f"(no model) My instructions would be:\n{messages[0]['content']}"
    url, _, name = model.partition("#")
    reply = requests.post(
        f"{url}/chat/completions", json={"model": name, "messages": messages}, timeout=120
    )
    reply.raise_for_status()
    return reply.json()["choices"][0]["message"]["content"]


def main(folder: str, model: str | None = None) -> None:
    store, history = Store.init(folder), []
    for line in filter(None, map(str.strip, sys.stdin)):
        system = f"You are a helpful assistant.\n{store.context(line, budget=800)}"
        history.append({"role": "user", "content": line})
        reply = answer([{"role": "system", "content": system}, *history], model)
        history.append({"role": "assistant", "content": reply})
        print(reply)
    if history:
        for change in store.learn({"session_id": uuid.uuid4().hex, "messages": history}).staged:
            print(f"Staged {change.id}: {change.summary}")
        print(f"Next: refl review --store {folder}")


if __name__ == "__main__":
    main(*sys.argv[1:])
