import socket
import time
from threading import Event, Thread

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from distributed import Event as Flag

from benchmarks.simulated import shifted_classes
from efs import run_study
from efs.errors import InputError
from efs.runtime import parallel
from efs.runtime.cancel import Cancelled, cancellable, check_cancelled
from efs.study.revising import run_permutations
from tests.study.outcomes import cohort

DATA = shifted_classes([25, 25], 200, shift=1)
SURVIVAL = cohort("survival", covariates=("age",), n=60)
SETTINGS = {"repeats": 2, "folds": 3, "sizes": [1, 2, 4]}


def cancel_stops_the_workers(address):
    """Were Cancel to wait for a result, or a worker to go on, the next study would never end."""

    def endless(_):
        Flag("begun").set()
        while True:
            check_cancelled()
            time.sleep(0.01)

    with Client(address, set_as_default=False) as client, cancellable(stop := Event()):
        Thread(target=lambda: Flag("begun", client).wait() and stop.set()).start()
        with pytest.raises(Cancelled):
            parallel.run_all([endless] * 4, DATA, print, parallel.Workers(address))


@pytest.mark.slow
def test_a_cluster_gives_the_local_numbers_even_when_a_worker_is_killed():
    local = run_study(DATA, SETTINGS)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        victim, shares = cluster.workers[0].pid, []

        def kill_a_worker(share):
            if not shares:
                psutil.Process(victim).kill()
            shares.append(share)

        address = cluster.scheduler_address
        remote = run_study(DATA, SETTINGS, kill_a_worker, scheduler=address)
        permuted = run_permutations(remote, DATA, 2, scheduler=address).permuted
        assert not psutil.pid_exists(victim)
        cancel_stops_the_workers(address)
        survival = run_study(SURVIVAL, SETTINGS, repeats=1, methods=[], scheduler=address)
    assert survival.summary() == run_study(SURVIVAL, SETTINGS, repeats=1, methods=[]).summary()
    assert remote.summary() == local.summary()
    assert remote.comparison.table().equals(local.comparison.table())
    np.testing.assert_array_equal(remote.evaluation.probabilities, local.evaluation.probabilities)
    np.testing.assert_array_equal(permuted, run_permutations(local, DATA, 2).permuted)


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(parallel, "CLUSTER_PATIENCE", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and never listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            run_study(DATA, SETTINGS, scheduler=address)
