from typing import Annotated

import typer

from refl.api.proposer import Proposer
from refl.cli.printing.output import fitted, paint, print_json, say
from refl.cli.shared import options
from refl.learn.jobs import open_queue
from refl.text import age, count

_ALL = 2**31


def jobs(
    retry: Annotated[bool, typer.Option("--retry", help="Queue the failed ones again.")] = False,
    store: options.StoreDir = None,
    as_json: options.AsJson = False,
) -> None:
    """Count the sessions that were published to `refl serve`, and list those that failed.

    A session fails after five attempts, and is kept until it is retried or its user is purged.

    JSON: `{counts, failed, retried}`; the lists have what `GET /v1/sessions/ID` gives.
    """
    with open_queue(Proposer.open(store)._layout) as queue:
        failed = queue.page("failed", None, most=_ALL)
        retried, failed = (list(map(queue.retry, failed)), []) if retry else ([], failed)
        counts = queue.counts()
    if as_json:
        listed = [job.to_json(in_detail=True) for job in failed]
        print_json({"counts": counts, "failed": listed, "retried": retried})
        return
    for job in failed:
        whose = f"{job.session} of {job.user}" if job.user else job.session
        print(paint("failed", fg="red"), fitted(f"{age(job.received):>4}  {whose}", 7))
        say(f"{'':13}{job.error} {job.detail or ''}", dim=True)
    if retry:
        say(f"Queued {count(len(retried), 'failed session')} again.")
    say(", ".join(f"{number:,} {status}" for status, number in counts.items()) + ".")
    if failed:
        say("Next: refl jobs --retry")
