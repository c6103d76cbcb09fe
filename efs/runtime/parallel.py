"""Running many fits on the same data: in threads, or on the user's Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, NamedTuple
from warnings import catch_warnings

from loky import cpu_count
from threadpoolctl import threadpool_limits

from efs.errors import InputError
from efs.runtime.cancel import Progress, cancellable, check_cancelled
from efs.runtime.shared import shared

MAX_THREADS = 8  # each holds a prepared copy of the matrix
CLUSTER_PATIENCE = 5  # seconds
_POLL_SECONDS = 0.2

Work = Callable[[Any], Any]  # is given the data that all share


def default_threads() -> int:
    return min(cpu_count(), MAX_THREADS)


class Workers(NamedTuple):
    scheduler: str | None = None  # the address of a Dask cluster
    threads: int | None = None


def run_all(
    fits: Sequence[Work], data: Any, arrived: Callable[[int, Any], None], workers: Workers
) -> None:
    """Begin the fits in order. `arrived` gets each one's number and result, in this thread."""
    ended: SimpleQueue[Future] = SimpleQueue()
    pool = (
        _cluster(workers.scheduler, data) if workers.scheduler else _threads(workers.threads, data)
    )
    with one_blas_thread(), pool as submit:
        numbers = {submit(fit): number for number, fit in enumerate(fits)}
        for future in numbers:
            future.add_done_callback(ended.put)
        while numbers:
            check_cancelled()
            with suppress(Empty):
                future = ended.get(timeout=_POLL_SECONDS)
                arrived(numbers.pop(future), future.result())


def results_of(fits: Sequence[Work], data: Any, progress: Progress, workers: Workers) -> list[Any]:
    """In the fits' order."""
    done: dict[int, Any] = {}

    def arrived(number: int, result: Any) -> None:
        done[number] = result
        progress(len(done) / len(fits))

    run_all(fits, data, arrived, workers)
    return [done[number] for number in range(len(fits))]


@contextmanager
def _threads(count: int | None, data: Any) -> Iterator[Callable[[Work], Future]]:
    pool = ThreadPoolExecutor(count or default_threads())
    stop = Event()
    try:
        with cancellable(stop):  # which a thread sees only through a copy of this context
            yield lambda fit: pool.submit(copy_context().run, fit, data)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


@shared
@contextmanager
def one_blas_thread() -> Iterator[None]:
    # scikit-learn's own edits of the warning filters can outlive calls that overlap in threads.
    with threadpool_limits(1, user_api="blas"), catch_warnings():
        yield


@contextmanager
def _cluster(address: str, data: Any) -> Iterator[Callable[[Work], Any]]:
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
            (there,) = client.scatter([data], broadcast=True, hash=False)
            yield partial(client.submit, _on_worker, data=there, pure=False)
        except (CancelledError, KilledWorker, OSError) as error:
            raise InputError(
                f"The Dask cluster at {address} lost the work ({error}). See that its workers "
                "are up, have enough memory and run this version of mlp-efs; then run again."
            ) from error


def _on_worker(fit: Work, data: Any) -> Any:
    from distributed import get_worker
    from distributed.worker import thread_state

    with cancellable(_Unwanted(get_worker().state.tasks[thread_state.key])):
        return fit(data)


class _Unwanted(Event):
    """Dask cannot stop a running task, but marks it once its client has left."""

    def __init__(self, task: Any) -> None:
        self._task = task

    def is_set(self) -> bool:
        return bool(self._task.state == "cancelled")
