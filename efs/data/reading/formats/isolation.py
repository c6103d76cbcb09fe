"""Read a binary file in a process of its own.

On a damaged file the MATLAB, HDF5 and old Excel libraries can crash or spin for ever, which would
take the dashboard down with them.
"""

import faulthandler
import io
import os
from collections.abc import Callable
from concurrent.futures import wait
from multiprocessing import current_process
from typing import TypeVar

from loky import BrokenProcessPool, ProcessPoolExecutor

from efs.data.options import ReadOptions
from efs.data.reading.files import OpenFile, damage_reported, damaged, open_file

Result = TypeVar("Result")
Reader = Callable[[OpenFile, ReadOptions], Result]

PATIENCE_SECONDS = 20
SLOWEST_BYTES_A_SECOND = 500_000


def isolated(read: Reader[Result], opened: OpenFile, options: ReadOptions, kind: str) -> Result:
    if (
        current_process().daemon
    ):  # such as a worker of the caller's pool, which may have no children
        with damage_reported(kind):
            return read(opened, options)
    seconds = PATIENCE_SECONDS + opened.size / SLOWEST_BYTES_A_SECOND
    # The timeout ends a worker whose parent was killed.
    pool = ProcessPoolExecutor(1, timeout=PATIENCE_SECONDS)
    try:
        future = pool.submit(_read, read, opened.rewound().read(), options, kind, seconds)
        while wait([future], 0.1).not_done:
            opened.progress(0)
        return future.result()
    except BrokenProcessPool as error:
        # The exit code is given only in words. This one is how the system frees memory.
        raise MemoryError() if "SIGKILL" in str(error) else damaged(kind) from error
    finally:
        pool.shutdown(kill_workers=True)


def _read(
    read: Reader[Result], content: bytes, options: ReadOptions, kind: str, seconds: float
) -> Result:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # a crash is reported in words, not by its dump
    faulthandler.dump_traceback_later(seconds, exit=True)  # works even while a library spins
    with open_file(io.BytesIO(content)) as opened, damage_reported(kind):
        return read(opened, options)
