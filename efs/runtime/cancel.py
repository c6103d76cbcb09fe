"""Stopping long work from another thread, without passing a flag through every function."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

Progress = Callable[[float], None]  # is told the share done, and may raise to cancel
_stop_events: ContextVar[tuple[Event, ...]] = ContextVar("stop_events", default=())


class Cancelled(Exception):
    """The work was asked to stop."""


@contextmanager
def cancellable(stop: Event) -> Iterator[None]:
    """Work inside this block raises `Cancelled` soon after `stop` is set."""
    token = _stop_events.set((*_stop_events.get(), stop))
    try:
        yield
    finally:
        _stop_events.reset(token)


def check_cancelled() -> None:
    if any(stop.is_set() for stop in _stop_events.get()):
        raise Cancelled


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """For work that is this stretch of the whole."""
    return lambda share: progress(start + (end - start) * share)
