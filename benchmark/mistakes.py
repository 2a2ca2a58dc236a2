"""How often a model repeats a mistake that a user corrected in an earlier session.

One store holds every scenario's session, shuffled among unrelated ones, and more unrelated ones
after them all. Each scenario's later task is then set in a fresh conversation, and regular
expressions judge the answer.
"""

import os
import random
import re
from pathlib import Path

from refl import Store
from refl.evaluate import knowledge
from refl.models.interface import Style
from scratch import DATA_PARTS, rows
from stores import scratch_folder
from timing import print_machine
from trials import Model, Results, paired, parser_for, plot, wilson

ARMS = ("no memory", "raw turns", "refl", "refl, whole block")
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
    """`refl` is the prompt of `solve` and of a replay; the whole block is a session's start."""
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


def main() -> None:
    parser = parser_for(__doc__, "mistakes")
    parser.add_argument("--part", choices=DATA_PARTS, default="test")
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=ARMS)
    options = parser.parse_args()
    print_machine()
    os.environ.pop("REFL_MODEL", None)
    scenarios, model = rows("corrections", options.part), Model(options)
    results = Results(options.results, model=options.model, seed=options.seed, part=options.part)
    trials = [(arm, n) for arm in options.arms for n in range(len(scenarios))]
    trials = [(arm, n) for arm, n in trials if not results.has(arm=arm, scenario=n)]
    with scratch_folder() as scratch:
        raw, learned = Store.init(scratch / "raw"), Store.init(scratch / "learned")
        raw.configure("threads", options.threads and str(options.threads))
        if trials:
            history = sessions(scenarios, options.seed)
            raw.record(*history)
            learned.learn(*history)
            approved = learned.approve_each(None, reviewer="benchmark").approved
            print(f"{len(history)} sessions gave {len(approved)} entries")
        for arm, number in trials:
            scenario = scenarios[number]
            system = system_prompt(arm, scenario["task"], raw, learned)
            asked = [
                {"role": "system", "content": system},
                {"role": "user", "content": scenario["task"]},
            ]
            model.asked.clear()
            answer = "".join(model.stream(asked, Style(MOST_TOKENS))).strip()
            results.add(
                arm=arm,
                scenario=number,
                mistake=is_mistake(scenario, answer),
                prompt_tokens=model.prompt_tokens,
                answer=answer,
                memory=None if arm == ARMS[-1] else system.removeprefix(INSTRUCTIONS).strip(),
                model_sha256=model.sha256,
            )
    raise SystemExit(0 if report(results.rows, options.plot) else 1)


if __name__ == "__main__":
    main()
