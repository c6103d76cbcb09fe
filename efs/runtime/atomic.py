import os
import secrets
from pathlib import Path

from efs.errors import InputError


def write_atomically(path: Path, content: bytes) -> None:
    """All or nothing, whenever the program or the machine stops."""
    draft = path.parent / f".{secrets.token_hex(8)}.part"
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_output(path: Path, content: bytes) -> None:
    """To a path that the user gave, which may be a link, or a device such as /dev/stdout."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)
        else:
            write_atomically(path.resolve(), content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Save it elsewhere.") from error
