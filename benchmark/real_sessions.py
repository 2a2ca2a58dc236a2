"""Precision and recall of `learn` on people's labelled sessions, in a store for each repository."""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from unittest.mock import patch

from labelled import Repository, repositories
from refl.learn.detector import classifier
from refl.store.change import Change
from replay import unanswered
from scratch import add_model_options, learn, scratch_store, share

FOLDS = 7


def measure(repository: Repository, options: argparse.Namespace) -> Counter[str]:
    with scratch_store() as store:
        learn(store, repository.sessions, options)
        staged, suggested = store.pending(), [each.draft for each in store.suggestions()]
    kinds = [kind_of(repository, change) for change in staged]
    if options.show:
        print(f"\n{repository.name}")
        for kind, change in zip(kinds, staged, strict=True):
            print(f"  {kind:10} x{len(change.evidence)} {change.text or change.summary}")
    return Counter(kinds) + Counter(
        turns=len(repository.user_turns),
        rules=len(repository.rules),
        found=len(rules_in(repository, staged)),
        offered=len(rules_in(repository, staged + suggested)),
        suggestions=len(suggested),
    )


def kind_of(repository: Repository, change: Change) -> str:
    """A proposal is judged by its first quote."""
    first = change.evidence[0]
    return repository.kind_of((first.session, first.turn))


def rules_in(repository: Repository, changes: Iterable[Change]) -> set[str]:
    return {
        label.rule
        for change in changes
        for quote in change.evidence
        for label in repository.labels.get((quote.session, quote.turn), ())
        if label.kind == "lesson" and label.is_worded_by(change.text or "")
    }


def cross_validated(every: list[Repository], options: argparse.Namespace) -> Iterator[Counter[str]]:
    """Each repository is read by a detector that was trained on other repositories."""
    from train_detector import Training

    training, results = Training(every), {}
    for fold in range(FOLDS):
        held_out = every[fold::FOLDS]
        weights = training.weights(leave_out={each.name for each in held_out})
        with patch.object(classifier, "weights", lambda weights=weights: weights):
            results |= {each.name: measure(each, options) for each in held_out}
    return (results[each.name] for each in every)


def report(name: str, results: list[Counter[str]]) -> None:
    n = sum(results, Counter())
    print(f"{name}: {len(results)} repositories, {n['turns']:,} user turns")
    print(f"  precision {share(n['lesson'], n['lesson'] + n['one-off'])}", end="")
    print(f"; {n['borderline']} from borderline turns are left out")
    print(f"  recall {share(n['found'], n['rules'])}")
    if n["suggestions"]:
        print(f"  staged or suggested {share(n['offered'], n['rules'])}", end="")
        print(f", with {100 * n['suggestions'] / n['turns']:.1f} suggestions for 100 turns")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--cross-validate", action="store_true", help="needs the extra `train`")
    parser.add_argument("--show", action="store_true", help="list each repository's queue")
    add_model_options(parser)
    options = parser.parse_args()
    logging.getLogger("refl").setLevel(logging.WARNING if options.show else logging.ERROR)
    every = list(repositories(options.folders))
    if options.cross_validate:
        results = list(cross_validated(every, options))
    else:
        results = [measure(each, options) for each in every]
    if options.replay and (waiting := unanswered(options.replay)):
        sys.exit(
            f"Write a .reply for each of {len(waiting)} prompts in {options.replay}, then rerun."
        )
    report("All", results)
    english = [result for each, result in zip(every, results, strict=True) if each.is_english]
    if len(english) < len(results):
        report("English", english)


if __name__ == "__main__":
    main()
