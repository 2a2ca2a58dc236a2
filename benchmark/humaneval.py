"""One attempt, resampling and `refl solve` on HumanEval, scored on tests that none of them saw.

The first assertions of a task's test are the check that resampling and the loop are given. The
rest score the final answer. Each task has an empty store, and all three share the first attempt.
"""

import ast
import gzip
import json
import random
from pathlib import Path

from refl import Store
from refl.evaluate.sandbox import Sandbox, text_file
from refl.models.interface import Style
from refl.solve import attempts
from refl.store.files import sha256
from refl.store.layout import Layout
from stores import scratch_folder
from timing import print_machine
from trials import Model, Results, paired, parser_for, plot, wilson

ARMS = ("one attempt", "resampling", "solve loop")
CHECK, MOST_VISIBLE, MOST_TOKENS = "python check.py", 3, 320
RUNNER = """\
import math, sys, traceback
space = {{"__name__": "solution", "math": math}}
try:
    exec({prompt!r}, space)  # its imports and helpers
    exec(compile(open("solution.py").read(), "solution.py", "exec"), space)
    for test, call in {tests!r}:
        if not eval(test, space):
            got = f"\\nIt returned {{eval(call, space)!r}}" if call else ""
            sys.exit(f"Failed: {{test}}{{got}}")
except Exception as error:
    sys.exit("".join(traceback.format_exception_only(error)))
"""


def assertions(task: dict) -> list[tuple[str, str | None]]:
    """Each with the call that it makes. None at all if the test is more than a list of them."""
    (check,) = (n for n in ast.parse(task["test"]).body if getattr(n, "name", "") == "check")
    if not all(isinstance(node, ast.Assert) for node in check.body):
        return []

    def source(node: ast.AST | None) -> str | None:
        return node and ast.unparse(node).replace("candidate(", f"{task['entry_point']}(")

    tests = [node.test for node in check.body if "candidate(" in ast.unparse(node.test)]
    return list({source(test): source(getattr(test, "left", None)) for test in tests}.items())


def run_task(task: dict, model: Model, folder: Path, most: int, seed: int) -> dict:
    store, tests = Store.init(folder / "store"), assertions(task)
    visible = min(MOST_VISIBLE, len(tests) // 2)
    store.configure("sandbox_seconds", "20")
    sandbox = Sandbox(store.settings(), Layout.at(store.root))

    def passes(code: str, chosen: list) -> bool:
        script = text_file(RUNNER.format(prompt=task["prompt"], tests=chosen))
        return sandbox.run(CHECK, {"check.py": script, "solution.py": text_file(code)}).ok

    assert passes(task["prompt"] + task["canonical_solution"], tests)
    (folder / "check.py").write_text(RUNNER.format(prompt=task["prompt"], tests=tests[:visible]))
    asked = f"Complete this function.\n```python\n{task['prompt'].strip()}\n```"
    model.asked.clear()
    loop = store.solve(
        asked,
        CHECK,
        files=[folder / "check.py"],
        attempts=most,
        max_tokens=MOST_TOKENS,
        seed=seed,
        model=model,
    )
    tokens, opening, samples = {"solve loop": model.prompt_tokens}, model.asked[0], []
    model.asked.clear()
    for number in range(most):
        style = Style(MOST_TOKENS, attempts.RETRY_TEMPERATURE if number else 0, seed + number)
        samples.append(attempts.code_in("".join(model.stream(opening, style)).strip()))
        tokens.setdefault("one attempt", model.prompt_tokens)
        if passes(samples[-1], tests[:visible]):
            break
    tokens["resampling"] = model.prompt_tokens
    tried = dict(zip(ARMS, (samples[:1], samples, [a.text for a in loop.attempts]), strict=True))
    return {
        arm: {
            "attempts": len(codes),
            "visible": passes(codes[-1], tests[:visible]),
            "hidden": passes(codes[-1], tests[visible:]),
            "prompt_tokens": tokens[arm],
            "sha256": [sha256(code.encode())[:12] for code in codes],
        }
        for arm, codes in tried.items()
    }


def report(rows: list[dict], file: Path | None) -> None:
    passed = {arm: [row[arm]["hidden"] for row in rows] for arm in ARMS}
    tokens = {arm: sum(row[arm]["prompt_tokens"] for row in rows) / len(rows) for arm in ARMS}
    for arm in ARMS:
        low, high = wilson(hits := sum(passed[arm]), len(rows))
        print(
            f"{arm}: {hits} of {len(rows)} pass the hidden tests ({low:.0%} to {high:.0%}), "
            f"{sum(row[arm]['visible'] for row in rows)} the visible; "
            f"{tokens[arm]:.0f} prompt tokens"
        )
    for other in ARMS[:2]:
        gain = paired(passed["solve loop"], passed[other], lambda a, b: 100 * (a - b) / len(rows))
        print("solve loop less {}: {:+.0f} points ({:+.0f} to {:+.0f})".format(other, *gain))
    if file:
        plot(file, passed, "Pass the hidden tests", tokens, "Prompt tokens a task")


def main() -> None:
    parser = parser_for(__doc__, "humaneval")
    parser.add_argument("data", type=Path, help="HumanEval.jsonl.gz, from openai/human-eval")
    parser.add_argument("--tasks", type=int, default=30)
    parser.add_argument("--attempts", type=int, default=3)
    options = parser.parse_args()
    print_machine()
    with gzip.open(options.data, "rt") as lines:
        tasks = [task for task in map(json.loads, lines) if len(assertions(task)) >= 4]
    print(f"{len(tasks)} tasks have four or more plain assertions")
    random.Random(options.seed).shuffle(tasks)
    results = Results(
        options.results, model=options.model, seed=options.seed, most=options.attempts
    )
    model, chosen = Model(options), tasks[: options.tasks]
    with scratch_folder() as scratch:
        for task in (each for each in chosen if not results.has(task=each["task_id"])):
            folder = scratch / task["task_id"]
            row = run_task(task, model, folder, options.attempts, options.seed)
            results.add(task=task["task_id"], model_sha256=model.sha256, **row)
            print(task["task_id"], *(f"{arm}: {row[arm]['hidden']};" for arm in ARMS), flush=True)
    names = {task["task_id"] for task in chosen}
    report([row for row in results.rows if row["task"] in names], options.plot)


if __name__ == "__main__":
    main()
