"""Whether one user's proposals, lists and decisions cost more when there are more other users.

    python benchmark/inbox_scale.py [--users 100 1000] [--embedded-only]

Each other user has 10 pending changes, 2 rejected ones, 2 suggestions and `--entries` approved
entries. PostgreSQL's programs must be on PATH. An approval and a rollback are shown but not judged:
git rewrites its index, which lists every file of the store. Below about 1,000 entries in all, costs
still grow with the folders of receipts, of which there are at most 256.
"""

import argparse
import statistics
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, chdir, closing
from pathlib import Path
from unittest.mock import patch

from refl import Store
from refl.propose import suggestions
from refl.propose.memories import draft_memory
from refl.propose.origin import Origin
from refl.store.entry import Entry
from refl.store.inbox import inbox_of
from stores import commit_all, filled_store, scratch_folder

MOST_GROWTH, ROUNDS = 1.5, 15
NOT_JUDGED = ("approve", "roll back")
TOOLS = ["pnpm", "ruff", "make", "docker", "pytest", "cargo", "helm", "vite", "black", "tox"]


def lesson(number: int, user: str) -> Entry:
    tool = TOOLS[number % len(TOOLS)]
    return Entry(f"Always run {tool} before step {number} of the release.", "playbook", user=user)


def crowded(root: Path, users: int, entries: int, database: str | None) -> Store:
    names = [f"user{number}" for number in range(users)]
    commit_all(filled_store(root, (lesson(100 + n, u) for u in names for n in range(entries))))
    store, origin = Store.open(root, database=database), Origin("benchmark")
    with closing(inbox_of(store._layout)) as inbox, store._workspace() as workspace:
        for user in names:
            drafts = [
                draft_memory(lesson(number, user), origin, proposes_rules=False)
                for number in range(14)
            ]
            for number, draft in enumerate(drafts[:12]):
                inbox.add(draft.sealed(), "inbox" if number < 10 else "rejected")
            suggestions.offer(workspace, [suggestions.Suggestion(d, 0.5, "") for d in drafts[12:]])
    return store


def one_round(store: Store, number: int, seconds: dict[str, list[float]]) -> None:
    def timed(name, job, *arguments, **options):
        start = time.perf_counter()
        result = job(*arguments, **options)
        seconds[name].append(time.perf_counter() - start)
        return result

    user = f"newcomer{number}"
    agent, reviewer = store.as_user(user), store.reviewer_for(user)
    said = [{"role": "user", "content": "Never push without running ruff. Always use pnpm."}]
    timed("learn", agent.learn, {"session_id": user, "messages": said})
    (change,) = timed("remember", agent.remember, "Likes green tea.").staged
    timed("list", reviewer.changes)
    timed("suggestions", store.suggestions, user)
    timed("show", reviewer.show, change.id)
    (change,) = timed("edit", reviewer.edit, change.id, "Likes black tea.").staged
    timed("reject", reviewer.reject, change.id)
    reviewer.reopen(change.id)
    timed("approve", reviewer.approve, change.id)
    timed("list approved", reviewer.changes, "approved")
    timed("roll back", reviewer.rollback, change.id)


def medians(stores: list[Store]) -> list[dict[str, float]]:
    """The stores take turns, so that other load on the machine weighs on each alike."""
    seconds: list[dict[str, list[float]]] = [defaultdict(list) for _ in stores]
    for number in range(ROUNDS):
        for store, own in zip(stores, seconds, strict=True):
            one_round(store, number, own)
    return [{name: statistics.median(each) for name, each in own.items()} for own in seconds]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, nargs=2, default=[100, 1000])
    parser.add_argument("--entries", type=int, default=100, help="approved, for each user")
    parser.add_argument("--embedded-only", action="store_true")
    options = parser.parse_args()
    sys.path.append(str(Path(__file__).parents[1] / "tests/helpers"))
    from postgres import Server

    misses = 0
    for backend in ("embedded", "postgres")[: 1 if options.embedded_only else 2]:
        with scratch_folder() as folder, chdir(folder), ExitStack() as stack:
            server = stack.enter_context(Server()) if backend == "postgres" else None
            stores = []
            for users in options.users:
                database = stack.enter_context(server.database()) if server else None
                with patch("os.fsync"):  # only while filling
                    stores.append(crowded(folder / str(users), users, options.entries, database))
            few, many = medians(stores)
        print(f"{backend}: median ms with {options.users[0]} and {options.users[1]} other users")
        for name in few:
            growth = many[name] / few[name]
            verdict = "" if name in NOT_JUDGED else "ok" if growth <= MOST_GROWTH else "MISS"
            misses += verdict == "MISS"
            times = f"{few[name] * 1000:8.1f}{many[name] * 1000:8.1f}"
            print(f"  {name:<14}{times}{growth:6.1f}x  {verdict}")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
