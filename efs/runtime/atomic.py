"""Writing a file whole or not at all."""

import os
import re
import secrets
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

from efs.errors import InputError

# The first eight digits stand for the name of the file that it is to become.
_DRAFT = re.compile(r"(?:unfinished-|\.)([0-9a-f]{8})[0-9a-f]{8}\.part")
_ABANDONED_SECONDS = 600
_PAUSES = (0.05, 0.1, 0.25, 0.6)  # seconds


def write_atomically(path: Path, content: bytes) -> None:
    """Write all or nothing, whenever the program stops. A file keeps its permissions."""
    mark = f"{crc32(os.fsencode(path.name)):08x}"
    draft = path.with_name(f"unfinished-{mark}{secrets.token_hex(4)}.part")
    try:
        if not _write_unnamed(draft, path, content):
            with draft.open("xb") as file:
                _fill(file, path, content)
        _replace(draft, path)
    except FileNotFoundError:  # a save of the same file may have overtaken this one
        if not path.exists():
            raise
    finally:
        with suppress(OSError):
            draft.unlink()
    _remove_drafts(path.parent, mark)


def _write_unnamed(draft: Path, path: Path, content: bytes) -> bool:
    """Name the draft only when it is whole, so that a killed save leaves nothing.

    Only Linux can do that, and not on every disk.
    """
    if sys.platform == "linux":
        flags = os.O_TMPFILE | os.O_WRONLY
        with suppress(OSError), os.fdopen(os.open(path.parent, flags, 0o666), "wb") as file:
            _fill(file, path, content)
            # Without a folder's descriptor, Python would link to the entry in /proc itself.
            os.link(f"/proc/self/fd/{file.fileno()}", draft, src_dir_fd=file.fileno())
            return True
    return False


def _fill(file: BinaryIO, path: Path, content: bytes) -> None:
    _copy_permissions(path, file.fileno())
    file.write(content)
    file.flush()
    os.fsync(file.fileno())


def _copy_permissions(path: Path, draft: int) -> None:
    """Copy what there is to copy: the file may be new, and some disks have no permissions."""
    with suppress(OSError):
        old = path.stat()
        if sys.platform != "win32":  # there, a file takes its folder's
            os.fchmod(draft, stat.S_IMODE(old.st_mode))
            os.fchown(draft, -1, old.st_gid)


def _replace(draft: Path, path: Path) -> None:
    """Try for a second, since Windows refuses while a reader or a virus scanner has either open."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def _remove_drafts(folder: Path, mark: str) -> None:
    """Remove what killed saves have left: of this file, and of any other if that was long ago."""
    for draft in folder.glob("*.part"):
        if found := _DRAFT.fullmatch(draft.name):
            with suppress(OSError):
                if found[1] == mark or time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                    draft.unlink()


def write_output(path: Path, content: bytes) -> None:
    """Write to a path that the user gave, which may be a link, or a device such as /dev/stdout."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)
        else:
            write_atomically(path.resolve(), content)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Close it if another program has it open, or "
            "save it elsewhere."
        ) from error
