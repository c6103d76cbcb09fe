import time
from threading import Event

import numpy as np
import pytest

from efs.errors import InputError
from efs.ui.shell import environment
from efs.ui.shell.jobs import Job, Pool
from efs.ui.shell.workspace import Workspace, Workspaces, new_id
from tests.ui.steps import endless


def ended(job):
    assert job.ended.wait(10)
    return job


def started(*jobs):
    deadline = time.monotonic() + 10
    while not all(job.started_at for job in jobs) and time.monotonic() < deadline:
        time.sleep(0.005)


def test_long_jobs_queue_in_order_and_leave_room_for_short_ones():
    pool = Pool(2)
    studies, fit = [Job(endless, long=True) for _ in range(3)], Job(lambda job: None)
    for job in *studies, fit:
        pool.submit(job)
    ended(fit)
    started(studies[0])
    assert [pool.place(job) for job in studies] == [None, 1, 2]
    pool.cancel(studies[1])
    assert pool.place(studies[2]) == 1
    for job in studies:
        pool.cancel(job)
        ended(job)
    assert studies[1].started_at is None


def test_no_more_jobs_run_than_there_are_workers():
    pool, go = Pool(2), Event()
    jobs = [Job(lambda job: go.wait(10)) for _ in range(5)]
    for job in jobs:
        pool.submit(job)
    started(*jobs[:2])
    assert [pool.place(job) for job in jobs] == [None, None, 1, 2, 3]
    go.set()
    assert all(ended(job).started_at for job in jobs)


@pytest.mark.parametrize(
    ("error", "message"),
    [(InputError("Too few."), "Too few."), (MemoryError(), "memory"), (KeyError("/a/path"), "log")],
)
def test_a_failed_job_explains_itself_and_leaves_the_earlier_result(error, message):
    def fail(job):
        raise error

    workspace = Workspace()
    ended(workspace.start("fit", lambda job: "first"))
    assert message in ended(workspace.start("fit", fail)).error
    assert workspace.results["fit"].value == "first"


def test_a_job_that_was_taken_over_from_leaves_no_result():
    workspace, go = Workspace(), Event()
    slow = workspace.start("fit", lambda job: go.wait(10) and "old")
    ended(workspace.start("fit", lambda job: "new"))
    go.set()
    ended(slow)
    assert workspace.results["fit"].value == "new"


def test_idle_workspaces_expire_but_not_while_they_work():
    workspaces = Workspaces(idle_seconds=60, capacity=10)
    job = workspaces.open("busy").start("fit", endless)
    for key in "busy", "idle":
        workspaces.open(key).last_used -= 61
    workspaces.open("recent")
    workspaces.expire()
    assert [key in workspaces for key in ("busy", "idle", "recent")] == [True, False, True]
    workspaces.close_all()
    ended(job)


def test_an_empty_workspace_makes_room_before_one_with_results():
    workspaces = Workspaces(idle_seconds=60, capacity=2)
    ended(workspaces.open("worker").start("fit", lambda job: 1))
    workspaces.open("passer-by")
    workspaces.open("newcomer")
    assert [key in workspaces for key in ("worker", "passer-by", "newcomer")] == [True, False, True]


def holding(workspaces, key, megabytes):
    workspace = workspaces.open(key)
    ended(workspace.start("fit", lambda job: {"half": np.ones(megabytes * 125_000)[::2]}))
    assert workspace.held == pytest.approx(megabytes * 1e6, abs=1e6)
    return workspace


def test_over_the_budget_those_who_left_make_room_and_are_told(monkeypatch):
    monkeypatch.setattr(environment, "is_private", lambda: False)
    workspaces, keys = Workspaces(60, 10, budget=50e6), [new_id() for _ in range(4)]
    *_, busy, newcomer = (holding(workspaces, key, 10) for key in keys)
    job = busy.start("study", endless)
    with pytest.raises(InputError, match=r"40 MB.*50 MB"):
        workspaces.require_room(newcomer, 40_000_000)
    assert all(key in workspaces for key in keys)
    workspaces.require_room(newcomer, 15_000_000)
    assert [key in workspaces for key in keys] == [False, True, True, True]
    assert "needed room" in workspaces.open(keys[0]).notice
    workspaces.close_all()
    ended(job)


def test_only_a_browser_from_before_a_restart_is_told_of_it():
    workspaces = Workspaces(60, 10)
    assert "restarted" in workspaces.open("an older id").notice
    assert workspaces.open(new_id()).notice is None
