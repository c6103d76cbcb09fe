"""Read a binary file in a process of its own.

On a damaged file the MATLAB, HDF5 and old Excel libraries can crash or spin for ever, which would
take the dashboard down with them.
"""

import faulthandler
import io
import os
import time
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
PARENT_FIRST_SECONDS = 10
SLOWEST_BYTES_A_SECOND = 500_000


def isolated(read: Reader[Result], opened: OpenFile, options: ReadOptions, kind: str) -> Result:
    if current_process().daemon:  # such as a pool's worker, which may have no children
        with damage_reported(kind):
            return read(opened, options)
    seconds = PATIENCE_SECONDS + opened.size / SLOWEST_BYTES_A_SECOND
    # The timeout ends a worker whose parent was killed.
    pool = ProcessPoolExecutor(1, timeout=PATIENCE_SECONDS)
    try:
        # The clock starts once the worker has loaded the reader's libraries.
        started = pool.submit(callable, read)
        future = pool.submit(_read, read, opened.rewound().read(), options, kind, seconds)
        while wait([started], 0.1).not_done:
            opened.progress(0)
        deadline = time.monotonic() + seconds
        while wait([future], 0.1).not_done:
            opened.progress(0)
            if time.monotonic() > deadline:
                raise damaged(kind)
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
    # This ends a spinning worker whose parent was killed. A living parent must come first, since
    # a Windows process that ends itself in this way can hang, and then cannot be killed.
    faulthandler.dump_traceback_later(seconds + PARENT_FIRST_SECONDS, exit=True)
    with open_file(io.BytesIO(content)) as opened, damage_reported(kind):
        return read(opened, options)
