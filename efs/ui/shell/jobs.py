"""Background work, on one bounded pool that all users share.

Work is a function of its `Job`. It runs in another thread, so it must not call Streamlit. It tells
how far it is with `job.report(fraction, text, partial)`, and is stopped wherever the code under it
calls `check_cancelled`. Pages start it with `Workspace.start`.
"""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import Any

from efs.errors import OUT_OF_MEMORY, InputError
from efs.runtime.cancel import Cancelled, cancellable, check_cancelled
from efs.ui.shell import environment


def explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return error.message
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, OSError) and error.strerror:
        return f"The server's system refused: {error.strerror}."
    logging.getLogger(__name__).error("Unexpected failure", exc_info=error)
    return "A fault in MLP-EFS stopped this. The server's log has the details."


class Job:
    def __init__(self, work: Callable[["Job"], None], long: bool = False) -> None:
        self._work: Callable[[Job], None] | None = work
        self.long = long
        self.fraction = 0.0
        self.text = ""
        self.partial: Any = None  # the result so far, for live charts
        self.error: str | None = None
        self.started_at: float | None = None
        self.settling = False  # the work is over, and what it gave is being kept
        self.stop = Event()
        self.ended = Event()

    def report(self, fraction: float, text: str | None = None, partial: Any = None) -> None:
        """What is not given stays as it was."""
        check_cancelled()
        self.fraction = min(max(float(fraction), 0.0), 1.0)
        if text is not None:
            self.text = text
        if partial is not None:
            self.partial = partial

    @property
    def active(self) -> bool:
        """Waiting or running, and still wanted."""
        return not (self.ended.is_set() or self.stop.is_set())

    @property
    def seconds_left(self) -> float | None:
        if self.started_at is None or self.fraction < 0.02:
            return None
        elapsed = time.monotonic() - self.started_at
        return elapsed * (1 - self.fraction) / self.fraction if elapsed > 1 else None

    def run(self) -> None:
        assert self._work is not None
        self.started_at = time.monotonic()
        try:
            with cancellable(self.stop):
                self._work(self)
        except Cancelled:
            self.stop.set()
        except Exception as error:
            self.error = explain(error)

    def end(self) -> None:
        self._work = self.partial = None  # either may hold a large matrix
        self.ended.set()


class Pool:
    """First come, first served. Long jobs have workers of their own, so short ones always move."""

    def __init__(self, workers: int) -> None:
        self._short = ThreadPoolExecutor(workers)
        self._long = ThreadPoolExecutor(workers // 2)
        self._jobs: dict[Job, Future] = {}

    def submit(self, job: Job) -> None:
        future = self._jobs[job] = (self._long if job.long else self._short).submit(job.run)
        future.add_done_callback(lambda _: self._jobs.pop(job))
        future.add_done_callback(lambda _: job.end())

    def cancel(self, job: Job) -> None:
        if job.active:
            job.stop.set()
        if future := self._jobs.get(job):
            future.cancel()

    def place(self, job: Job) -> int | None:
        """In the queue for jobs of its kind, from 1; None unless it is waiting."""
        queue = [j for j in list(self._jobs) if j.long == job.long and j.started_at is None]
        return queue.index(job) + 1 if job in queue else None


POOL = Pool(environment.WORKERS)
