import os
import threading
from functools import partial

import psutil
import pytest

from tests.workbench import job_tasks
from workbench.jobs.scheduler import JobLimits, Scheduler
from workbench.runs.run import Run
from workbench.state.items import Origin
from workbench.state.pages import LearnState
from workbench.state.store import Store
from workbench.state.visitor import Visitor


def test_a_job_runs_in_another_process(visitor, pump):
    results = []
    visitor.jobs.start("pid", "Asking", partial(os.getpid), on_done=results.append)
    pump(lambda: results)
    assert results[0] != os.getpid()
    assert visitor.runner.activity == []


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (partial(job_tasks.refuse), "f.grammar, line 3: no good"),
        (partial(job_tasks.crash), "stopped unexpectedly"),
        (partial(divmod, 1, 0), "Something went wrong inside Graftwork"),
    ],
)
def test_a_failed_job_gives_one_message_and_the_next_job_works(visitor, pump, task, message):
    results = []
    visitor.jobs.start("bad", "Failing", task)
    pump(lambda: visitor.messages.all)
    visitor.jobs.start("good", "Adding", partial(sum, [1, 2]), on_done=results.append)
    pump(lambda: results)
    assert results == [3]
    assert [message in shown["text"] for shown in visitor.messages.all] == [True]


@pytest.mark.parametrize("leaves", [False, True])
def test_cancelling_or_leaving_ends_the_worker(visitor, pump, leaves):
    pids, cancelled = [], []
    task = partial(job_tasks.work_for_ever)
    visitor.jobs.start("long", "Working", task, on_items=pids.extend, on_cancel=lambda: cancelled.append(1))
    pump(lambda: pids)
    pump(lambda: [job["stage"] for job in visitor.runner.activity] == ["waiting"])
    visitor.close() if leaves else visitor.jobs.cancel("long")
    pump(lambda: not psutil.pid_exists(pids[0]))
    assert len(cancelled) == (not leaves)


@pytest.mark.parametrize(
    ("limits", "task", "message"),
    [
        (JobLimits(seconds=0.3), job_tasks.work_for_ever, "time limit"),
        (JobLimits(megabytes=300), job_tasks.hoard, "memory limit"),
    ],
)
def test_limits_stop_a_job(callbacks, pump, limits, task, message):
    visitor = Visitor(Store(), Scheduler(limits), callbacks.put)
    visitor.jobs.start("greedy", "Working", partial(task))
    pump(lambda: visitor.messages.all)
    assert message in visitor.messages.all[0]["text"]


def test_the_visitor_with_fewer_running_jobs_goes_first(pump):
    scheduler, never, served = Scheduler(JobLimits(at_once=2)), threading.Event(), []
    assert scheduler.begin_turn("busy", never) and scheduler.begin_turn("busy", never)
    for waiting, name in enumerate(["busy", "new"], 1):
        threading.Thread(target=lambda n=name: scheduler.begin_turn(n, never) and served.append(n)).start()
        pump(lambda count=waiting: len(scheduler._waiting) == count)
    for count in (1, 2):
        scheduler.end_turn("busy")
        pump(lambda count=count: len(served) == count)
    assert served == ["new", "busy"]


def counting(visitor, end):
    class Counting(Run):
        State, title = LearnState, "Counting"

        def wanted(self):
            return {}

        def made_from(self, origin):
            return {}

        def start(self):
            self.begin("counting", Origin("learn"))

        def task(self, origin):
            return partial(job_tasks.count_from, len(self.steps), end)

    return Counting(visitor)


def test_a_run_steps_scrubs_and_finishes(visitor, pump):
    run = counting(visitor, 6)
    run.step()
    run.step()
    pump(lambda: run.count == 2 and not visitor.jobs.busy)
    run.back()
    assert (run.steps, run.current) == ([0, 1], 0)
    run.run()
    pump(lambda: run.complete and not run.running)
    assert (run.steps, run.current) == ([0, 1, 2, 3, 4, 5], 5)


def test_a_run_goes_on_after_cancel_and_after_a_reload(visitor, pump, reload):
    run = counting(visitor, None)
    run.run()
    pump(lambda: run.count >= 3)
    visitor.jobs.cancel("learn.run")
    assert not run.running
    reloaded = reload(visitor.store)
    resumed = counting(reloaded, None)
    resumed.step()
    pump(lambda: resumed.count > run.count)
    reloaded.close()
    assert resumed.steps == list(range(run.count + 1))
