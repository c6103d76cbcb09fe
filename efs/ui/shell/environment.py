"""The server's settings, from environment variables. docs/serving.md describes them."""

import os

from joblib import cpu_count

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
