"""Background work, on one bounded pool that all users share.

Work is a function of its `Job`. It runs in another thread, so it must not call Streamlit. It tells
how far it is with `job.report(fraction, text, partial)`, and is stopped wherever the code under it
calls `check_cancelled`. Pages start it with `Workspace.start`.
"""

import logging
import time
from collections.abc import Callable
from threading import Event, Lock, Thread
from typing import Any

from efs.core.cancel import Cancelled, cancellable, check_cancelled
from efs.errors import InputError
from efs.ui import environment

_OUT_OF_MEMORY = "There was not enough memory. Keep fewer features or samples, and try again."
_UNEXPECTED = "Something went wrong that should not have. The server's log has the details."


class Job:
    def __init__(self, work: Callable[["Job"], None], long: bool = False) -> None:
        self._work: Callable[[Job], None] | None = work
        self.long = long
        self.fraction = 0.0
        self.text = ""
        self.partial: Any = None  # the result so far, for live charts
        self.error: str | None = None
        self.started_at: float | None = None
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
        try:
            with cancellable(self.stop):
                self._work(self)
        except Cancelled:
            self.stop.set()
        except InputError as error:
            self.error = str(error)
        except MemoryError:
            self.error = _OUT_OF_MEMORY
        except Exception:
            logging.getLogger(__name__).exception("A background job failed")
            self.error = _UNEXPECTED
        finally:
            self.end()

    def end(self) -> None:
        self._work = self.partial = None  # either may hold a large matrix
        self.ended.set()


class Pool:
    """First come, first served; but long jobs get half the workers, so short ones always move."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._waiting: list[Job] = []
        self._running: list[Job] = []
        self._lock = Lock()

    def submit(self, job: Job) -> None:
        with self._lock:
            self._waiting.append(job)
            self._dispatch()

    def cancel(self, job: Job) -> None:
        with self._lock:
            if job.active:
                job.stop.set()
            if job in self._waiting:
                self._waiting.remove(job)
                job.end()

    def place(self, job: Job) -> int | None:
        """In the queue for jobs of its kind, from 1; None unless it is waiting."""
        with self._lock:
            queue = [other for other in self._waiting if other.long == job.long]
        return queue.index(job) + 1 if job in queue else None

    def _dispatch(self) -> None:
        for job in list(self._waiting):
            if len(self._running) == self._workers:
                return
            if job.long and sum(other.long for other in self._running) >= self._workers // 2:
                continue
            self._waiting.remove(job)
            self._running.append(job)
            job.started_at = time.monotonic()
            Thread(target=self._run, args=(job,), name="efs-job", daemon=True).start()

    def _run(self, job: Job) -> None:
        try:
            job.run()
        finally:
            with self._lock:
                self._running.remove(job)
                self._dispatch()


POOL = Pool(environment.WORKERS)
