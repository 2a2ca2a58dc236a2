"""Whether changing conventions end up in force once each, on MemoryCode's dialogues.

The mentor is the user. Each session is learned in turn, and all that it stages is approved.
"""

import argparse
import json
import logging
import re
import sys
from collections import Counter
from pathlib import Path

from refl import Store
from refl.store.entry import read_entry
from replay import unanswered
from scratch import add_model_options, learn, scratch_store, share

# For the conventions whose wording in topics.json quotes no value.
UNQUOTED = r"UPPERCASE|CamelCase|snake_case|annotation|try|assert|docstring|comment|digit"
SUBJECTS = {
    "function argument": "argument|parameter",
    "function": r"function(?!s?'? (?:argument|parameter))",
    "comment": "",
    "import": "",
}


def transcript(number: int, text: str, mentor: str, mentee: str) -> dict:
    _, *parts = re.split(rf"(?m)^\W*({re.escape(mentor)}|{re.escape(mentee)})\W*?:", text)
    messages = [
        {"role": "user" if speaker == mentor else "assistant", "content": words.strip()}
        for speaker, words in zip(parts[::2], parts[1::2], strict=True)
    ]
    return {"session_id": f"session-{number}", "messages": messages}


def states(text: str, topic: dict, version: int) -> bool:
    """Whether a text has that version's value, and names what the convention applies to."""
    wording, kind = topic["text"][version], topic["regex"][version][0]
    if quoted := re.search(r"'@?(\w+)'", wording):
        value = rf"(?<!\w){quoted[1]}(?!\w)"
    else:
        value = rf"(?i)\b{re.search(UNQUOTED, wording)[0]}"
    subject = SUBJECTS.get(kind, SUBJECTS.get(kind.split()[0], kind.split()[0]))
    return bool(re.search(value, text) and re.search(subject, text, re.I))


def in_force(dialogue: dict, options: argparse.Namespace) -> list[str] | None:
    """None if a prompt has yet to be answered."""
    names = dialogue["context"]["mentor"], dialogue["context"]["mentee"]
    with scratch_store() as store:
        for number, session in enumerate(dialogue["sessions"]):
            learn(store, [transcript(number, session["text"], *names)], options)
            if options.replay and unanswered(options.replay):
                return None
            approve_all(store)
        files = sorted((store.root / "memories").rglob("*.md"))
        entries = [read_entry(file.read_bytes(), file.name) for file in files]
    return [each.text for each in entries if not each.expired]


def approve_all(store: Store) -> None:
    for change in store.pending():
        if not store.show(change.id).stale:
            store.approve(change.id)


def measure(dialogue: dict, topics: dict, texts: list[str], show: bool) -> Counter[str]:
    versions: dict[int, list[int]] = {}
    for given in dialogue["instructions"]:
        for id, version in (each for each in given if each != -1):
            versions.setdefault(id, []).append(version)
    counts = Counter(entries=len(texts))
    for id, (*earlier, current) in versions.items():
        right = [text for text in texts if states(text, topics[id], current)]
        old = [
            text
            for text in texts
            if text not in right and any(states(text, topics[id], each) for each in earlier)
        ]
        counts.update(topics=1, current=bool(right), changed=bool(earlier), outdated=bool(old))
        counts.update(covered=bool(right + old), on_topics=len(right + old))
        if show and (old or len(right) != 1):
            print(topics[id]["text"][current])
            print(*(f"  right: {x}\n" for x in right), *(f"  old: {x}\n" for x in old), sep="")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dialogues", nargs="+", type=Path, help="topics.json lies beside them")
    parser.add_argument("--show", action="store_true", help="list the topics that went wrong")
    add_model_options(parser)
    options = parser.parse_args()
    logging.getLogger("refl").setLevel(logging.ERROR)
    listed = json.loads(options.dialogues[0].with_name("topics.json").read_bytes())
    topics, n = {each["id"]: each for each in listed["instructions"]}, Counter()
    for file in options.dialogues:
        dialogue = json.loads(file.read_bytes())
        if (texts := in_force(dialogue, options)) is None:
            sys.exit(f"Write a .reply for the new prompts in {options.replay}.")
        n += measure(dialogue, topics, texts, options.show)
    print(f"Current conventions in force: {share(n['current'], n['topics'])}")
    print(f"Changed ones with an old version in force: {share(n['outdated'], n['changed'])}")
    print(f"Entries for each topic that has one: {share(n['on_topics'], n['covered'])}")
    print(f"All entries, other advice included, to topics: {share(n['entries'], n['topics'])}")


if __name__ == "__main__":
    main()
