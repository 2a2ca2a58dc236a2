"""One contract for both back ends."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from postgres import everything_in
from publishing import drain, publish
from refl import Store
from refl.errors import Conflict
from refl.learn import moving
from refl.learn.jobs import export, open_queue
from refl.learn.jobs.job import Learned, Staged
from refl.learn.jobs.publication import publication_of, transcript_in
from refl.recall.user_scope import UserScope
from support import said


@pytest.fixture
def queue(store, backend):
    with open_queue(store._layout) as queue:
        yield queue


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("refl.learn.jobs.queue.BACKOFF", (0, 0))


def of(user, text="Hello.", session="s1"):
    return said(text, user_id=user, session_id=session)


def next_job(queue, settle):
    with queue.take() as taken:
        if taken:
            settle(taken.job)
        return taken and taken.job


def finish(queue):
    return next_job(queue, lambda job: queue.finish(job, Learned()))


def stored(store):
    if url := store._layout.database:
        return everything_in(url)
    return repr([file.read_bytes() for file in store._layout.state.glob("jobs.*")])


def test_a_job_goes_from_queued_to_done(queue):
    job = publish(queue, of("ann", "Héllo \0 \ud83d."))
    assert (job.status, job.user, job.session, job.turns) == ("queued", "ann", "s1", 1)
    learned = Learned([Staged("abc", "playbook", False)], ["def"], 1, ["a note"], "next")
    with queue.take() as taken:
        assert transcript_in(taken.transcript)[0].turns[0].text == "Héllo \0 ?."
        assert queue.get(job.id).status == "running"
        queue.finish(taken.job, learned)
    assert queue.get(job.id).learned == learned
    assert queue.counts() == {"queued": 0, "running": 0, "done": 1, "failed": 0}
    assert finish(queue) is None


def test_a_retry_gives_the_same_job_in_one_batch_and_from_many_threads(queue):
    one, other = publication_of(of("ann")), publication_of(of("bob"))
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(queue.add, [[one, other, one], [other, one, other]] * 4))
    assert len({job for jobs in answers for job in jobs}) == 2
    assert finish(queue) and finish(queue) and not finish(queue)
    assert queue.add([one])[0].status == "done"


def test_two_users_can_choose_one_id(queue):
    anns, bobs = (publish(queue, of(user), id="1") for user in ("ann", "bob"))
    assert queue.get("1", UserScope("ann")) == anns
    assert queue.get("1") == bobs
    for nobody in (None, "cy", "a\0"):
        assert queue.get("1", UserScope(nobody)) is None
    assert queue.get("\0") is None


def test_a_users_later_job_waits_out_the_backoff_and_others_do_not(queue):
    first, _, bobs = (publish(queue, of(*each)) for each in [("ann",), ("ann", "Bye."), ("bob",)])
    next_job(queue, lambda job: queue.fail(job, "It broke."))
    assert finish(queue).id == bobs.id
    assert finish(queue) is None
    waiting = queue.get(first.id)
    assert (waiting.status, waiting.failures, waiting.error) == ("queued", 1, "It broke.")


def test_a_job_fails_after_its_attempts_and_can_be_retried(queue, no_backoff):
    first, second = publish(queue, of("ann")), publish(queue, of("ann", "Bye."))
    for _ in range(3):
        assert next_job(queue, lambda job: queue.fail(job, "It broke.")).id == first.id
    (failed,) = queue.page("failed", None)
    assert (failed.id, failed.failures) == (first.id, 3)
    assert finish(queue).id == second.id
    assert queue.retry(failed).failures == 0
    with pytest.raises(Conflict):
        queue.retry(failed)
    assert finish(queue).id == first.id


def test_handing_back_uses_no_attempt(queue, no_backoff):
    job = publish(queue, of("ann"))
    for _ in range(5):
        next_job(queue, queue.hand_back)
    assert (queue.get(job.id).status, queue.get(job.id).failures) == ("queued", 0)


def test_a_job_that_is_left_is_taken_again_until_it_has_failed(queue, no_backoff):
    job = publish(queue, of("ann"))
    for _ in range(3):
        left = next_job(queue, lambda job: None)
        assert finish(queue) is None
        assert queue.recover() == [left]
        queue.finish(left, Learned())  # too late
    assert queue.get(job.id).status == "failed"
    assert "died" in queue.get(job.id).error


def test_a_living_workers_job_is_not_recovered_and_others_go_on(store, on_postgres):
    with open_queue(store._layout) as queue, ThreadPoolExecutor(1) as other_worker:
        *_, bobs = (publish(queue, of(*each)) for each in [("ann",), ("ann", "Bye."), ("bob",)])
        with queue.take():
            assert other_worker.submit(queue.recover).result() == []
            assert other_worker.submit(finish, queue).result().id == bobs.id
            assert other_worker.submit(finish, queue).result() is None


def test_pages_are_filtered_by_user_and_status(queue):
    jobs = [publish(queue, of(user, session=f"s{n}")) for n, user in enumerate("abab")]
    finish(queue)
    assert queue.page(None, UserScope("b")) == jobs[1::2]
    assert queue.page("queued", None, jobs[1].number, 1) == [jobs[2]]


def test_the_queue_holds_no_secret_and_no_transcript_that_is_done(store, queue):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    session = of("ann", f"My walrus has the token {secret}")
    publish(queue, session | {"repository": "https://ann:hunter2@example.invalid/a/b.git"})
    assert "walrus" in stored(store)
    assert secret not in stored(store) and "hunter2" not in stored(store)
    finish(queue)
    queue.wipe()
    assert "walrus" not in stored(store)


def test_erasing_takes_a_users_jobs_in_any_state(store, queue):
    for text in ("One walrus.", "Two.", "Three walruses."):
        publish(queue, of("annabel", text))
    bobs = publish(queue, of("bob"))
    finish(queue)
    with queue.take() as taken:
        assert queue.erase(lambda session, user: user == "annabel") == 3
        assert not queue.is_held(taken.job)
        queue.finish(taken.job, Learned())
    assert "walrus" not in stored(store) and "annabel" not in stored(store)
    assert finish(queue).id == bobs.id


def test_a_retry_after_trimming_adds_nothing(store, queue, monkeypatch):
    session = of("ann", "Always answer in French.")
    job = publish(queue, session)
    drain(store)
    before = store.pending()
    queue.trim()
    assert queue.get(job.id)
    monkeypatch.setattr("refl.learn.jobs.queue.KEPT_DAYS", -1)
    queue.trim()
    assert queue.get(job.id) is None
    monkeypatch.setattr("refl.learn.jobs.queue.KEPT_DAYS", 7)
    assert publish(queue, session).id == job.id
    drain(store)
    assert store.pending() == before
    assert queue.get(job.id).learned.notes == ["nothing new since the last run"]


def test_an_export_has_the_transcripts_that_still_wait(store, queue):
    for each in (of("ann", "First."), of("ann", "Second."), of("bob")):
        publish(queue, each)
    finish(queue)
    done, waiting = export(store._layout, "ann")
    assert done["transcript"] is None
    assert waiting["transcript"]["turns"][0]["text"] == "Second."


def test_looking_at_an_unused_queue_makes_no_file(store):
    with open_queue(store._layout) as queue:
        assert queue.erase(lambda *_: True) == 0 == sum(queue.counts().values())
    assert not list(store._layout.state.glob("jobs*"))


def test_moving_keeps_jobs_their_order_and_what_was_read(store, database):
    with open_queue(store._layout) as queue:
        done = publish(queue, of("ann", "What time is it?"))
        drain(store)
        waiting = [publish(queue, of("ann", text)) for text in ("One.", "Two.")]
        next_job(queue, lambda job: None)
    layout = store._layout._replace(database=database)
    assert moving.unmoved(layout)
    assert moving.move(layout) == {"published sessions": 3, "learned sessions": 1}
    assert not moving.unmoved(layout)
    assert not any(moving.move(layout).values())
    with open_queue(layout) as queue:
        assert queue.get(done.id).status == "done"
        assert [finish(queue).id, finish(queue).id] == [job.id for job in waiting]
    assert Store(layout).learn(of("ann", "What time is it?"), resume=True).user_turns == 0
