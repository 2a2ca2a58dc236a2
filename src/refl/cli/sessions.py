from collections import Counter
from typing import Annotated

import typer

from refl.cli.printing.output import fitted, paint, print_json, say
from refl.cli.shared import options, stores
from refl.learn.signals.outcome import Evaluation
from refl.text import count

_COLOURS = {"success": "green", "failure": "red", "unknown": None}


def sessions(
    limit: Annotated[int, typer.Option("-n", metavar="N", min=1, help="How many.")] = 20,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Show how each learned session ended, who judged that, and what it taught.

    No agent receives this. The first judge that applies decides: `reported` (`learn --outcome`, or
    the transcript's), `tests` and `user` (the last check and the last reply; a failure outweighs a
    success), `rules` (a last command that failed), then a capable `model`.

    Failures are `failed-check`, `tool-error`, `wrong-answer`, `ignored-instruction`, `abandoned` or
    `other`. An answer with `shadow_content` is compared with it: by the expert's answer, else by
    the user's next correction, else by a capable model.

    JSON: `[{session, user, outcome, failure, corrections, evaluator, shadow, rules, focus}]`; the
    last two are ids.
    """
    evaluations = stores.opened(store).sessions(limit)
    if as_json:
        print_json(evaluations)
        return
    for each in evaluations:
        print(paint(f"{each.outcome:<8}", fg=_COLOURS[each.outcome]), fitted(each.session, 9))
        for line in _details(each):
            say(f"{'':9}{fitted(line, 9)}", dim=True)
    if not evaluations:
        say("No session has been learned from. Next: refl learn --from HOST")


def _details(evaluation: Evaluation) -> list[str]:
    judge = evaluation.evaluator
    taught = [count(evaluation.corrections, "correction"), count(len(evaluation.rules), "lesson")]
    if evaluation.focus:
        taught.append(count(len(evaluation.focus), "focus note"))
    lines = [", ".join(taught)]
    if judge.kind != "none":
        parts = evaluation.failure, f"judged by: {judge.kind}", judge.result
        lines.append("; ".join(filter(None, parts)))
    if evaluation.shadow:
        verdicts = Counter(each.better for each in evaluation.shadow)
        lines.append("better answer: " + ", ".join(f"{who} {n}" for who, n in verdicts.items()))
    return lines
