"""The server's settings, from environment variables. docs/serving.md describes them."""

import os
from pathlib import Path

import streamlit as st
from loky import cpu_count
from platformdirs import user_data_path

from efs.errors import InputError


def _number(name: str, default: float, low: float) -> float:
    text = os.environ.get(name) or str(default)
    if not text.replace(".", "", 1).isdecimal() or float(text) < low:
        raise InputError(f"{name} must be a number, {low:g} or more; it is {text!r}.")
    return float(text)


WORKERS = int(_number("EFS_WORKERS", max(2, cpu_count()), low=2))
IDLE_SECONDS = 60 * _number("EFS_IDLE_MINUTES", 120, low=0.01)
MAX_WORKSPACES = int(_number("EFS_MAX_WORKSPACES", 100, low=1))
SCHEDULER = os.environ.get("EFS_SCHEDULER") or None  # for `run_study(scheduler=...)`
MEMORY_BYTES = 1e6 * _number("EFS_MEMORY_MB", 2000, low=1)
DATA_DIR = Path(os.environ.get("EFS_DATA_DIR") or user_data_path("mlp-efs", appauthor=False))
_KEEP_MB = _number("EFS_KEEP_MB", 0, low=0) if os.environ.get("EFS_KEEP_MB") else None
_THIS_MACHINE = {"localhost", "127.0.0.1", "::1", "[::1]"}


def is_private() -> bool:
    """Whether only this machine can use the server. Other allowed hosts mean a proxy."""
    hosts = st.get_option("server.allowedHosts")
    return bool(hosts) and {st.get_option("server.address"), *hosts} <= _THIS_MACHINE


def keep_bytes() -> float:
    return 1e6 * (5000 * is_private() if _KEEP_MB is None else _KEEP_MB)
