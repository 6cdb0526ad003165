import threading
from contextvars import ContextVar

import pytest

from xuanpin_contracts.errors import OutOfTime
from xuanpin_pipelines.runner import run_each, run_within


def test_a_deadline_frees_the_caller_and_stops_the_work_at_its_next_wait():
    stopped = threading.Event()

    def work(deadline):
        try:
            deadline.sleep(600)
        finally:
            stopped.set()

    with pytest.raises(OutOfTime):
        run_within(0.05, work)
    assert stopped.wait(10)


def test_a_thread_that_hangs_past_its_deadline_is_given_no_more_work():
    release = threading.Event()
    with pytest.raises(OutOfTime):
        run_within(0.01, lambda _: release.wait())
    assert [run_within(30, lambda _: "done") for _ in range(50)] == ["done"] * 50
    release.set()


def test_a_thread_that_is_used_again_has_the_context_of_its_caller_alone():
    product, threads = ContextVar("product"), []

    def work(_):
        threads.append(threading.current_thread())
        seen = product.get()
        product.set("an earlier one")
        return seen

    product.set("the caller's")
    assert {run_within(30, work) for _ in range(200)} == {"the caller's"}
    assert len(set(threads)) < len(threads)


@pytest.mark.parametrize("kind", [ZeroDivisionError, TimeoutError])
def test_a_failure_keeps_its_type(kind):
    def work(_):
        raise kind

    with pytest.raises(kind):
        run_within(10, work)


def test_no_more_run_at_once_than_there_are_threads():
    together, running, most = threading.Barrier(3), set(), []

    def work(item):
        running.add(item)
        together.wait(10)
        most.append(len(running))
        running.remove(item)
        return item * 2

    assert {item: future.result() for item, future in run_each(range(12), work, 3)} == {i: i * 2 for i in range(12)}
    assert max(most) == 3


def test_nothing_more_starts_once_the_caller_stops():
    started = []
    next(run_each(range(100), started.append, 1))
    assert started == [0]
