"""Running many fits on one cohort: in threads, or on the user's Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import copy_context
from threading import Event
from typing import Any
from warnings import catch_warnings

from joblib import Parallel, cpu_count, delayed, parallel_config
from sklearn import config_context
from threadpoolctl import threadpool_limits

from efs.core.cancel import cancellable, check_cancelled
from efs.core.shared import shared
from efs.errors import InputError
from efs.study.cohort import Cohort

MAX_THREADS = 8  # each holds a prepared copy of the matrix
CLUSTER_PATIENCE = 5  # seconds


def run_all(
    fits: Sequence[Callable[[Cohort], Any]],
    cohort: Cohort,
    finished: Callable[[dict[int, Any]], None],
    scheduler: str | None = None,
    threads: int | None = None,
) -> list[Any]:
    """The fits' results, in order. After each, `finished` gets those so far by their number."""
    results: dict[int, Any] = {}
    stop = Event()
    n_jobs = threads or min(cpu_count(), MAX_THREADS)
    backend = (
        _cluster(scheduler, cohort) if scheduler else parallel_config("threading", n_jobs=n_jobs)
    )
    with one_blas_thread(), cancellable(stop), backend:
        # A thread sees Cancel only through a copy of this context, which a cluster cannot take.
        calls = [
            delayed(_run)(number, fit, cohort)
            if scheduler
            else delayed(copy_context().run)(_run, number, fit, cohort)
            for number, fit in enumerate(fits)
        ]
        parallel = Parallel(return_as="generator_unordered", batch_size=1, pre_dispatch="all")
        with closing(parallel(calls)) as arrivals:
            try:
                for number, result in arrivals:
                    results[number] = result
                    check_cancelled()
                    finished(results)
            finally:
                stop.set()
    return [results[number] for number in range(len(fits))]


def _run(number: int, fit: Callable[[Cohort], Any], cohort: Cohort) -> tuple[int, Any]:
    # scikit-learn's checks hold the interpreter lock for longer than its small fits take.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return number, fit(cohort)


@shared
@contextmanager
def one_blas_thread() -> Iterator[None]:
    # scikit-learn's own edits of the warning filters can outlive calls that overlap in threads.
    with threadpool_limits(1, user_api="blas"), catch_warnings():
        yield


@contextmanager
def _cluster(address: str, cohort: Cohort) -> Iterator[None]:
    try:
        from distributed import CancelledError, Client, KilledWorker
    except ImportError as error:
        raise InputError('A scheduler needs Dask: in the clone, pip install ".[dask]".') from error
    way_out = "Check the address, such as tcp://HOST:8786, or run without a scheduler."
    try:
        client = Client(address, timeout=CLUSTER_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. {way_out}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CLUSTER_PATIENCE)
        except TimeoutError as error:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from error
        try:
            # Scattered once, to every worker, so that losing one of them loses no data.
            with parallel_config("dask", n_jobs=-1, client=client, scatter=[cohort]):
                yield
        except (CancelledError, KilledWorker, OSError) as error:
            raise InputError(
                f"The Dask cluster at {address} lost the work ({error}). See that its workers "
                "are up, have enough memory and run this version of mlp-efs; then run again."
            ) from error
