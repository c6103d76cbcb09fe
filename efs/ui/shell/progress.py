"""Showing a background job, and whether its result still holds."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from efs.study.fitting.cost import how_long
from efs.ui.shell import environment, warmup
from efs.ui.shell.jobs import POOL, Job
from efs.ui.shell.workspace import Result, current
from efs.ui.widgets.text import escape
from efs.wording import duration

_POLL_SECONDS = 0.5


def show_progress(name: str, draw: Callable[[Any], None] | None = None) -> bool:
    """Follow the job of this name, and say whether it is still going.

    While it is, this shows its progress with Cancel, calls `draw(job.partial)` twice a second, and
    reruns the page when it ends. Afterwards it shows why the job gave no result, if it gave none.
    """
    workspace = current()
    job = workspace.jobs.get(name)
    if job is None:
        return False
    if job.active:
        st.fragment(_follow, run_every=_POLL_SECONDS)(name, draw)
        return True
    earlier = " The earlier result is still shown." if name in workspace.results else ""
    if job.error:
        st.error(escape(job.error) + earlier, icon=":material/error:")
    elif job.stop.is_set():
        st.info("Cancelled." + earlier, icon=":material/cancel:")
    return False


def _follow(name: str, draw: Callable[[Any], None] | None) -> None:
    workspace = current()
    if not workspace.running(name):
        st.rerun()
    job = workspace.jobs[name]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.fraction, _status(job))
        st.button("Cancel", key=f"cancel.{name}", on_click=workspace.cancel, args=(name,))
    if draw and (partial := job.partial) is not None:
        draw(partial)


def _status(job: Job) -> str:
    if place := POOL.place(job):
        return f"Waiting for the server: number {place} in the queue"
    if warmup.in_progress() and not job.fraction:
        return "Waiting for the training code to be compiled"
    text = escape(job.text or "Working")
    left = job.seconds_left
    return text if left is None else f"{text} · about {duration(left)} left"


def say_how_long(seconds: float, on_cluster: bool = True) -> None:
    if text := how_long(seconds, environment.SCHEDULER if on_cluster else None):
        st.caption(f":material/schedule: {text}")


def mark_if_outdated(result: Result, settings: object = None) -> bool:
    """Warn if the data, or these settings, are no longer those that gave the result."""
    dataset = current().dataset
    if result.dataset.name != dataset.name:
        reason = f"This result is for {escape(result.dataset.name)}, not the data now loaded."
    elif result.dataset is not dataset:
        reason = "The data have changed since this result was made."
    elif result.settings != settings:
        reason = "The settings have changed since this result was made."
    else:
        return False
    st.warning(f"{reason} Run it again to bring it up to date.", icon=":material/history:")
    return True
