"""Compiling the core in the background, so that the first click need not wait for it."""

from threading import Thread

import numpy as np

from efs.data.synthetic import make_xor1
from efs.methods.task import NetworkSettings, Task


def _rank_something() -> None:
    from efs.methods.table import METHODS, PAPER, RECOMMENDED  # scikit-learn is slow to import

    X, y = make_xor1(100, random_state=0)
    settings = NetworkSettings(lambda1=0.1, hidden_units=2, max_iter=50)
    task = Task(X.astype(np.float32), (y > 0).astype(int), np.arange(len(y)), settings=settings)
    for key in (PAPER, RECOMMENDED):
        METHODS[key].rank(task)


_thread = Thread(target=_rank_something, name="efs-warmup", daemon=True)


def start() -> None:
    _thread.start()


def in_progress() -> bool:
    return _thread.is_alive()
