"""A path or an upload as an unpacked stream of bytes."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from errno import EIO, EMFILE, ENOMEM, ENOSPC
from os import PathLike
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from efs.data.reading.limits import check_bytes
from efs.errors import InputError
from efs.runtime.cancel import Cancelled, Progress

File = str | PathLike[str] | IO[bytes]
SizeCheck = Callable[[float], None]  # refuses too many bytes

BLOCK = 1 << 22
IN_MEMORY = 1 << 26
UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}


@dataclass(frozen=True)
class OpenFile:
    stream: IO[bytes]
    size: int
    head: bytes  # enough of the start to tell the format
    progress: Progress

    def rewound(self) -> IO[bytes]:
        self.stream.seek(0)
        return self.stream


def file_name(file: File) -> str:
    name = file if isinstance(file, str | PathLike) else getattr(file, "name", None)
    return Path(name).name if isinstance(name, str | PathLike) else "data"


@contextmanager
def open_file(
    file: File, progress: Progress | None = None, check: SizeCheck = check_bytes
) -> Iterator[OpenFile]:
    progress = progress or (lambda share: None)
    with ExitStack() as stack:
        stream = stack.enter_context(_open(file)) if isinstance(file, str | PathLike) else file
        if isinstance(stream, io.TextIOBase):
            raise InputError("The file is open as text. Open it in binary mode, or give its path.")
        if not stream.seekable():
            stream = stack.enter_context(_spooled(stream, lambda: 1, progress, check))
        size, head = _measure(stream, check)
        # Browsers and servers sometimes pack a file that was packed already.
        for _ in range(2):
            if unpack := next(
                (f for magic, f in UNPACKERS.items() if head.startswith(magic)), None
            ):
                share_read = _share_read(stream, size)
                stream = stack.enter_context(_spooled(unpack(stream), share_read, progress, check))
                size, head = _measure(stream, check)
        if not head.strip(b" \t\r\n\xef\xbb\xbf\xff\xfe") and size == len(head):
            raise InputError("The file is empty. Check that it was saved or downloaded in full.")
        yield OpenFile(stream, size, head, progress)


@contextmanager
def damage_reported(kind: str) -> Iterator[None]:
    """Libraries raise anything at all on a damaged file; Rust ones even a BaseException."""
    try:
        yield
    except (InputError, Cancelled, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        if isinstance(error, OSError) and error.errno in (EIO, EMFILE, ENOMEM, ENOSPC):
            raise  # the machine's trouble, not the file's
        raise damaged(kind) from error


def damaged(kind: str) -> InputError:
    return InputError(f"This {kind} file is damaged or cut short. Save or download it again.")


def _open(path: str | PathLike[str]) -> IO[bytes]:
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from error


def _measure(stream: IO[bytes], check: SizeCheck) -> tuple[int, bytes]:
    stream.seek(0, io.SEEK_END)
    size = stream.tell()
    check(size)
    stream.seek(0)
    head = stream.read(1 << 16)
    stream.seek(0)
    return size, head


def _share_read(stream: IO[bytes], size: int) -> Callable[[], float]:
    return lambda: stream.tell() / size


@contextmanager
def _spooled(
    stream: IO[bytes], share_read: Callable[[], float], progress: Progress, check: SizeCheck
) -> Iterator[IO[bytes]]:
    with SpooledTemporaryFile(IN_MEMORY) as spool:
        while True:
            with damage_reported("compressed"):
                block = stream.read(BLOCK)
            if not block:
                break
            spool.write(block)
            check(spool.tell())
            if spool.tell() > IN_MEMORY:
                # On course for twice the limit: no need to unpack that far to refuse.
                check(spool.tell() / share_read() / 2)
            progress(0)
        yield spool
