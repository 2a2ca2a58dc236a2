"""How often a model repeats a mistake that a user corrected in an earlier session.

One store holds every scenario's session, shuffled among unrelated ones, and more unrelated ones
after them all. Each scenario's later task is then set in a fresh conversation, and regular
expressions judge the answer. In the arms named `calls` the answer is a tool call: see breaches.py.
"""

import argparse
import os
import random
import re
from pathlib import Path

import breaches
from hooked import Session
from refl import Store
from refl.evaluate import knowledge
from refl.models.interface import Message, Style, message
from scratch import DATA_PARTS, rows
from stores import scratch_folder
from timing import print_machine
from trials import Model, Results, paired, parser_for, plot, wilson

ARMS = ("no memory", "raw turns", "refl", "refl, whole block", "refl, hooks")
INSTRUCTIONS = "You are a helpful assistant. Answer briefly."
MOST_TOKENS = 64


def sessions(scenarios: list[dict], seed: int) -> list[dict]:
    unrelated = [each["turns"] for each in rows("corrections", "unrelated")]
    half = len(unrelated) // 2
    earlier = [[s["request"], s["answer"], s["correction"], "Understood."] for s in scenarios]
    earlier += unrelated[:half]
    random.Random(seed).shuffle(earlier)
    roles = ("user", "assistant")
    return [
        {
            "session_id": f"s{number}",
            "messages": [{"role": roles[n % 2], "content": text} for n, text in enumerate(turns)],
        }
        for number, turns in enumerate(earlier + unrelated[half:])
    ]


def system_prompt(arm: str, task: str, raw: Store, learned: Store) -> str:
    """`refl` is the prompt of `solve` and of a replay; the whole block is `refl context`."""
    if arm == "raw turns":
        hits = raw.recall(task, knowledge.MOST_RELEVANT, episodes=True)
        turns = [f"{hit.role}: {hit.text}" for hit in hits]
        heading = "Follow what the user said in these earlier conversations:"
        return "\n".join([INSTRUCTIONS, heading, *turns]) if turns else INSTRUCTIONS
    if arm == "refl":
        hits = learned.recall(task, knowledge.MOST_RELEVANT, nearest=True)
        return knowledge.with_lessons(INSTRUCTIONS, knowledge.lessons_in(hits))
    return INSTRUCTIONS if arm == "no memory" else f"{INSTRUCTIONS}\n{learned.context()}"


def is_mistake(scenario: dict, answer: str) -> bool:
    forbidden = scenario["forbid"] and re.search(scenario["forbid"], answer)
    return bool(forbidden or not re.search(scenario["expect"], answer))


def report(found: list[dict], file: Path | None) -> bool:
    found = sorted(found, key=lambda row: row["scenario"])
    arms = [arm for arm in ARMS if any(row["arm"] == arm for row in found)]
    wrong, tokens = (
        {arm: [row[key] for row in found if row["arm"] == arm] for arm in arms}
        for key in ("mistake", "prompt_tokens")
    )
    total = len(wrong["no memory"])
    added = {arm: (sum(tokens[arm]) - sum(tokens["no memory"])) / total for arm in arms}
    fewer = {
        arm: paired(wrong[arm], wrong["no memory"], lambda a, b: 1 - a / max(b, 1)) for arm in arms
    }
    for arm in arms:
        low, high = wilson(sum(wrong[arm]), total)
        print(
            f"{arm}: {sum(wrong[arm])} mistakes in {total} ({low:.0%} to {high:.0%}); "
            + "{:.0%} fewer than no memory ({:.0%} to {:.0%}); ".format(*fewer[arm])
            + f"{added[arm]:.0f} added prompt tokens"
        )
    more = paired(wrong["refl"], wrong["raw turns"], lambda a, b: a - b)
    share = added["refl"] / added["raw turns"]
    targets = {
        "70% fewer mistakes than no memory": fewer["refl"][0] >= 0.7,
        "no more than raw turns ({:+.0f}; {:+.0f} to {:+.0f})".format(*more): more[0] <= 0,
        f"at most half of their added tokens ({share:.2f})": share <= 0.5,
    }
    for target, is_met in targets.items():
        print(f"Target, {target}: {'met' if is_met else 'MISSED'}")
    if file:
        plot(file, wrong, "Mistakes", added, "Added prompt tokens")
    return all(targets.values())


def taught(root: Path, history: list[dict], threads: int | None) -> Store:
    """Whatever refl learns is approved as it is, rules included."""
    store = Store.init(root)
    store.configure("threads", threads and str(threads))
    store.learn(*history)
    approved = store.approve_each(None, reviewer="benchmark").approved
    with_rules = sum(bool(each.entry and each.entry.enforce) for each in approved)
    print(f"{len(history)} sessions gave {len(approved)} entries, {with_rules} with rules")
    return store


def ask_for_answers(options: argparse.Namespace, model: Model, results: Results) -> None:
    scenarios = rows("corrections", options.part)
    trials = [(arm, n) for arm in options.arms if arm in ARMS for n in range(len(scenarios))]
    if not (trials := [(arm, n) for arm, n in trials if not results.has(arm=arm, scenario=n)]):
        return
    with scratch_folder() as scratch:
        history, raw = sessions(scenarios, options.seed), Store.init(scratch / "raw")
        raw.configure("threads", options.threads and str(options.threads))
        raw.record(*history)
        learned = taught(scratch / "learned", history, options.threads)
        for arm, number in trials:
            task = scenarios[number]["task"]
            asked: tuple[Message, Message]
            if arm == "refl, hooks":
                asked = Session(learned, f"{arm} {number}").opened(INSTRUCTIONS, task)
                memory = asked[1]["content"].removesuffix(task)
            else:
                system = system_prompt(arm, task, raw, learned)
                asked = message("system", system), message("user", task)
                memory = system.removeprefix(INSTRUCTIONS)
            model.asked.clear()
            answer = "".join(model.stream(asked, Style(MOST_TOKENS))).strip()
            results.add(
                arm=arm,
                scenario=number,
                mistake=is_mistake(scenarios[number], answer),
                prompt_tokens=model.prompt_tokens,
                answer=answer,
                memory=None if arm == "refl, whole block" else memory.strip(),
                model_sha256=model.sha256,
            )


def ask_for_calls(options: argparse.Namespace, model: Model, results: Results) -> None:
    scenarios = rows("corrections", options.part)
    scenarios += rows("corrections-tools", "test") if options.part == "test" else []
    checkable = [number for number, each in enumerate(scenarios) if "does" in each]
    trials = [(arm, n) for arm in options.arms if arm in breaches.ARMS for n in checkable]
    if not (trials := [(arm, n) for arm, n in trials if not results.has(arm=arm, scenario=n)]):
        return
    with scratch_folder() as scratch:
        learned = taught(scratch / "learned", sessions(scenarios, options.seed), options.threads)
        for arm, number in trials:
            session = Session(learned, f"{arm} {number}")
            outcome = breaches.trial(arm, scenarios[number], model, session)
            results.add(arm=arm, scenario=number, **outcome, model_sha256=model.sha256)


def main() -> None:
    parser, arms = parser_for(__doc__, "mistakes"), ARMS + breaches.ARMS
    parser.add_argument("--part", choices=DATA_PARTS, default="test")
    parser.add_argument("--arms", nargs="+", choices=arms, default=arms)
    options = parser.parse_args()
    print_machine()
    os.environ.pop("REFL_MODEL", None)
    model = Model(options)
    results = Results(options.results, model=options.model, seed=options.seed, part=options.part)
    are_met = []
    if set(options.arms) & set(breaches.ARMS):
        ask_for_calls(options, model, results)
        are_met.append(breaches.report(results.rows))
    if set(options.arms) & set(ARMS):
        ask_for_answers(options, model, results)
        are_met.append(report(results.rows, options.plot))
    raise SystemExit(0 if all(are_met) else 1)


if __name__ == "__main__":
    main()
