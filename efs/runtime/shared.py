"""Settings of the whole process, which work in several threads may need at once."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from threading import Event, Lock, Thread
from typing import Any


def shared(setting: Callable[[], AbstractContextManager[Any]]) -> Callable[[], Any]:
    """The setting holds from when the first thread enters until the last one leaves."""
    lock = Lock()
    stack = ExitStack()
    users = 0

    # In a thread of its own, since threadpoolctl lets only the thread that set a limit lift it.
    def keep(made: Event, done: Event) -> None:
        try:
            with setting():
                made.set()
                done.wait()
        finally:
            made.set()

    @contextmanager
    def held() -> Iterator[None]:
        nonlocal users
        with lock:
            if not users:
                made = Event()
                done = Event()
                keeper = Thread(target=keep, args=(made, done), daemon=True)
                keeper.start()
                stack.callback(keeper.join)
                stack.callback(done.set)
                made.wait()
            users += 1
        try:
            yield
        finally:
            with lock:
                users -= 1
                if not users:
                    stack.close()

    return held
