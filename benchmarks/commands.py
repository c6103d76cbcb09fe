"""Timing `efs` as a user starts it: on two cores, with start-up and reading. For Linux."""

import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from threading import Timer
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

ROOT = Path(__file__).parents[1]


class Timed(NamedTuple):
    seconds: float
    processor: float  # seconds, of all threads
    peak: float  # bytes in memory
    status: int  # −9 if it ran out of time
    last_words: str


def table(*shape: object) -> Path:
    """`write_table`, in a process of its own: a child's peak memory starts at its parent's."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(write_table, *shape).result()


def write_table(folder: Path, n: int, d: int, outcome: str = "class", classes: int = 2) -> Path:
    """Noise, but for up to 20 features that are half a standard deviation higher in each class."""
    rng = np.random.default_rng(0)
    y = np.arange(n) % classes
    X = rng.standard_normal((d, n), np.float32)
    for k in range(1, classes):
        X[(20 * (k - 1) + np.arange(20)) % d] += 0.5 * (y == k)
    outcomes = {
        "class": {"class": [f"class {k}" for k in y]},
        "value": {"value": (y + rng.standard_normal(n)).round(3)},
        "survival": {
            "time": rng.exponential(np.exp(y)).round(3) + 0.01,
            "event": rng.integers(2, size=n),
        },
    }
    columns = {"sample": [f"S{i}" for i in range(n)], **outcomes[outcome]}
    cells = pa.table(columns | {f"g{j}": values.round(4) for j, values in enumerate(X)})
    plain = csv.WriteOptions(quoting_style="none")
    csv.write_csv(cells, path := folder / f"{n}x{d}-{outcome}-{classes}.csv", plain)
    return path


def environment_for(source: Path) -> dict[str, str]:
    """Import from this folder as an installed copy does: with bytecode, and with BLAS untuned."""
    unwanted = "OPENBLAS_", "PYTHONDONTWRITEBYTECODE"
    kept = {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}
    return kept | {"PYTHONPATH": str(source)}


def timed(
    *args: object,
    source: Path = ROOT,
    seconds: float = 3600,
    memory: int = resource.RLIM_INFINITY,
) -> Timed:
    """Of the `efs` in this `source` folder, under these caps."""

    def confine() -> None:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))

    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "efs", *map(str, args)],
        cwd=source,
        env=environment_for(source),
        preexec_fn=confine,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        (alarm := Timer(seconds, process.kill)).start()
        *_, line = "", *process.stderr
        _, status, usage = os.wait4(process.pid, 0)
        alarm.cancel()
    took = time.perf_counter() - start
    peak = 1024 * usage.ru_maxrss
    processor = usage.ru_utime + usage.ru_stime
    figures = f"{took:.1f} s ({processor:.1f} s of processor), {peak / 1e6:.0f} MB:"
    print(figures, source.name, *args, file=sys.stderr)
    return Timed(took, processor, peak, os.waitstatus_to_exitcode(status), line)
