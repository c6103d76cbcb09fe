"""A plain `efs app` runs once for each user. A second one opens the first."""

import errno
import os
import socket
import sqlite3
from contextlib import suppress

from efs import __version__
from efs.ui.shell.environment import DATA_DIR

USUAL_PORT = 8501
_LOCK = DATA_DIR / f"running-{__version__}.lock"
_ADDRESS = DATA_DIR / f"running-{__version__}.txt"
_held: list[sqlite3.Connection] = []


def claim() -> bool:
    """Become the running dashboard, or return False if another process is that already.

    SQLite's is the one file lock that Python has on every system. It ends with the process.
    """
    try:
        DATA_DIR.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(_LOCK, timeout=1)
        lock.execute("BEGIN EXCLUSIVE")
        _held.append(lock)
        _ADDRESS.unlink(missing_ok=True)
    except (OSError, sqlite3.Error) as error:  # a folder that cannot be written stops nobody
        return getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY
    return True


def announce(url: str) -> None:
    """Leave the address for a second start to find, if this process made the claim."""
    if _held:
        with suppress(OSError):
            _ADDRESS.write_text(url, "utf-8")


def address() -> str:
    """Give the running dashboard's address, which is empty while it is starting."""
    with suppress(OSError):
        return _ADDRESS.read_text("utf-8")
    return ""


def free_port(first: int = USUAL_PORT) -> int:
    """Find a port that no other program has under any address that `localhost` may reach.

    Streamlit tries only 127.0.0.1, whereas a browser tries ::1 first.
    """
    hosts = "127.0.0.1", "0.0.0.0", "::1", "::"
    ports = range(first, 2**16)
    return next((port for port in ports if not any(_is_taken(h, port) for h in hosts)), first)


def _is_taken(host: str, port: int) -> bool:
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            # Elsewhere than on Windows, this only lets a restart have the port that it just had.
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name != "nt")
            trial.bind((host, port))
    except OSError as error:
        return error.errno in (errno.EADDRINUSE, errno.EACCES)
    return False
