import os
import secrets
from pathlib import Path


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
