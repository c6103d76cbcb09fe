"""Read a binary file in a process of its own.

On a damaged file the MATLAB, HDF5 and old Excel libraries can crash or spin for ever, which would
take the dashboard down with them.
"""

import faulthandler
import json
import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from tempfile import TemporaryFile
from typing import TypeVar

from efs.data.options import ReadOptions
from efs.data.parsing.source import Source, damage_reported, damaged, open_source
from efs.errors import InputError

Result = TypeVar("Result")

PATIENCE_SECONDS = 20
SLOWEST_BYTES_A_SECOND = 500_000


def isolated(
    read: Callable[[Source, ReadOptions], Result], source: Source, options: ReadOptions, kind: str
) -> Result:
    """`read(source, options)`; any failure but an `InputError` is put down to a damaged file."""
    seconds = PATIENCE_SECONDS + source.size / SLOWEST_BYTES_A_SECOND
    request = json.dumps([read.__module__, read.__name__, options.to_json(), kind, seconds])
    with TemporaryFile() as content, TemporaryFile() as reply:
        shutil.copyfileobj(source.rewound(), content)
        content.seek(0)
        with subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import answer; answer()", request],
            stdin=content,
            stdout=reply,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        ) as child:
            try:
                while child.poll() is None:
                    source.progress(0)
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(0.1)
            finally:
                child.kill()
        if child.returncode:
            raise damaged(kind)
        reply.seek(0)
        result = pickle.load(reply)  # written by `answer` below, never by the user
    if isinstance(result, InputError):
        raise result
    return result


def answer() -> None:
    """The other process's side."""
    module, name, options, kind, seconds = json.loads(sys.argv[1])
    faulthandler.dump_traceback_later(seconds, exit=True)  # works even while a library spins
    try:
        with open_source(sys.stdin.buffer) as source, damage_reported(kind):
            result = getattr(import_module(module), name)(source, ReadOptions.from_json(options))
    except InputError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
