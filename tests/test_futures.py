import signal
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import pytest

from tokengrid.futures import Monitor, Task, gather, in_order, wait


def done(value):
    future = Future()
    future.set_result(value)
    return future


def test_steps_go_on_when_what_they_wait_for_is_done():
    first, second = Future(), Future()
    task = Task(gather([first, second, *map(done, range(5000))]))
    second.set_result("b")
    assert not task.done()
    first.set_result("a")
    assert task.result(0)[:3] == ["a", "b", 0]


def test_cancelling_reaches_all_that_a_task_waits_for():
    leaves = [Future(), Future()]
    assert Task(gather([Task(wait(leaf)) for leaf in leaves])).cancel()
    assert all(leaf.cancelled() for leaf in leaves)


def test_an_error_reaches_the_caller():
    task = Task(wait(leaf := Future()))
    leaf.set_exception(KeyError())
    with pytest.raises(KeyError):
        task.result(0)


def test_leaving_early_cancels_what_was_taken_ahead():
    futures = [done(1), Future(), Future()]
    results = in_order(futures, ahead=2)
    assert next(results) == 1
    results.close()
    assert [future.cancelled() for future in futures] == [False, True, False]


def test_an_interrupt_never_leaves_a_monitor_locked():
    monitor = Monitor()
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        for _ in range(50):
            with suppress(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.001)
                while True:
                    with monitor:
                        pass
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    with ThreadPoolExecutor(1) as other:
        assert other.submit(monitor.acquire, blocking=False).result()
