"""Publishing to a store's queue, and working it off in the test's own process."""

from refl.learn.jobs import open_queue
from refl.learn.jobs.publication import publication_of
from refl.serve.jobs.worker import Worker


def publish(queue, session, **options):
    return queue.add([publication_of(session, **options)])[0]


def drain(store):
    """Do every job that is due, and give their number."""
    with open_queue(store._layout) as queue:
        worker, done = Worker(store._layout, queue), 0
        while worker.step():
            done += 1
        return done
