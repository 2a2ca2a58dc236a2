"""How often a model's wording of a lesson passes refl's faithfulness check. Prints each one."""

import argparse
import time
from pathlib import Path

from refl.learn import pipeline, rules
from refl.learn.faithfulness import unfaithful
from refl.learn.reword import prompt
from refl.models import chain, choice
from refl.store import settings

TURNS = Path(__file__).parent.parent / "tests/data/lasting.txt"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="small")
    messages = [{"role": "user", "content": turn} for turn in TURNS.read_text().splitlines()[1:]]
    lessons = rules.extract(pipeline.read([messages], None)[0])
    quotes = [lesson.evidence[0].quote for lesson in lessons]
    start = time.perf_counter()
    with choice.for_reflection(settings.load(None), parser.parse_args().model) as backends:
        answers = chain.ask(backends, prompt(), quotes).answers
    seconds, kept = time.perf_counter() - start, 0
    for lesson, quote, answer in zip(lessons, quotes, answers, strict=True):
        wording = answer.value["lesson"] if answer else ""
        fault = unfaithful(wording, lesson.text, quote)
        kept += not fault
        print(f"{fault or 'kept'}: {quote!r} -> {wording!r}")
    print(f"{kept} of {len(lessons)} wordings kept, {seconds / len(lessons):.1f} s each")


if __name__ == "__main__":
    main()
