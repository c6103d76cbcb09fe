"""One browser's data, settings, jobs and results. Pages get theirs from `current()`.

It lives in the server, under the id in a cookie, so it outlasts clicks, page switches and reloads.
Keep anything large here and not in `st.session_state`, where it would not expire.
"""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import inf
from threading import Lock
from typing import Any, TypeVar

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from efs.data.audit import Audit, audit
from efs.data.dataset import Dataset
from efs.data.synthetic import xor1_dataset
from efs.errors import InputError
from efs.runtime.cancel import check_cancelled
from efs.study.fitting.cohort import Cohort
from efs.ui.shell import environment
from efs.ui.shell.jobs import POOL, Job
from efs.ui.shell.memory import held_bytes
from efs.ui.shell.presets import preset

COOKIE = "efs_workspace"
SESSION_KEY = "workspace_id"
State = TypeVar("State")

EXPIRED = "This page was left idle for long, so its data and results were cleared."
CROWDED_OUT = "The server needed room while you were away, so your data and results were cleared."
RESTARTED = "The server was restarted, so any data and results that you had here are gone."
_START = secrets.token_hex(4)  # in every id, to know a browser from before a restart
_AWAY_SECONDS = 600  # without a click, in a tab that is still open
_MOST_CLOSED = 10_000


class ServerFull(InputError):
    """No other way of reading the file would help."""


@dataclass(frozen=True, eq=False)
class Result:
    value: Any
    dataset: Dataset  # the one that was loaded when the work began
    settings: object  # whatever else it depends on; compared with ==


@cache
def _first_dataset() -> tuple[Dataset, Audit]:
    dataset = xor1_dataset()
    return dataset, audit(dataset)


class Workspace:
    def __init__(self, key: str = "") -> None:
        self.key = key
        self.tabs = set[str]()
        self.notice: str | None = None  # about work that is gone; shown until it is dismissed
        self.keep: Callable[[], None] | None = None  # writes what is new to disk
        self.held = self.data_bytes = 0  # in all, and for the loaded data with their files
        self.dataset, self.audit = _first_dataset()
        # Train's settings, which Compare also reads. λ1 and h are None if cross-validation chooses.
        self.network = preset(self.dataset).network
        self.size = preset(self.dataset).size
        self.by_hand = self.network  # as they were before cross-validation was turned on
        self.cross_validated: tuple[float, int] | None = None  # the λ1 and h that it last chose
        self.seed = 0
        self._states: dict[type, Any] = {}
        self.jobs: dict[str, Job] = {}  # the latest of each name
        self.results: dict[str, Result] = {}  # the latest of each name that succeeded
        self.last_used = time.monotonic()
        self._cohort: Cohort | None = None

    def state(self, kind: type[State]) -> State:
        """A page's own choices: a dataclass, which starts with its defaults."""
        return self._states.setdefault(kind, kind())

    def load(self, dataset: Dataset, audited: Audit | None = None) -> None:
        """Make this the data of every page. It is audited here unless `audited` are given."""
        if dataset is self.dataset:
            return
        audited = audited or audit(dataset)
        if dataset.example != self.dataset.example or preset(dataset) != preset(self.dataset):
            self.network = preset(dataset).network
            self.size = preset(dataset).size
            self.by_hand = self.network
        self.size = min(self.size, len(dataset.features))
        self.dataset = dataset
        self.audit = audited
        self._cohort = None

    def unload(self) -> None:
        self.load(*_first_dataset())
        self.held = self.held - self.data_bytes
        self.data_bytes = 0

    @property
    def cohort(self) -> Cohort:
        """Raises `InputError` if the data cannot be analysed."""
        if self._cohort is None:
            self._cohort = Cohort.of(self.dataset, self.audit)
        return self._cohort

    def start(
        self, name: str, work: Callable[[Job], Any], settings: object = None, long: bool = False
    ) -> Job:
        """Run `work(job)` in the background; what it returns becomes `results[name]`.

        It takes over from any job of that name. `long` is for more than a few seconds' work.
        """
        dataset = self.dataset

        def work_and_keep(job: Job) -> None:
            try:
                value = work(job)
                check_cancelled()
                self.results[name] = Result(value, dataset, settings)
            finally:  # before the page can show it
                job.settling = True
                self.held = held_bytes(self.dataset, self.results, self._states)
                if keep := self.keep:
                    keep()

        self.cancel(name)
        job = self.jobs[name] = Job(work_and_keep, long)
        POOL.submit(job)
        return job

    def cancel(self, name: str) -> None:
        if name in self.jobs:
            POOL.cancel(self.jobs[name])

    def running(self, name: str) -> bool:
        return name in self.jobs and self.jobs[name].active

    @property
    def busy(self) -> bool:
        return any(job.active for job in list(self.jobs.values()))

    @property
    def has_data(self) -> bool:
        """Other than XOR1, which every page has from the start."""
        return self.dataset is not _first_dataset()[0]

    @property
    def has_work(self) -> bool:
        return bool(self.results) or self.has_data

    @property
    def is_away(self) -> bool:
        is_open = runtime.exists() and any(
            map(runtime.get_instance().is_active_session, [*self.tabs])
        )
        return not self.busy and (not is_open or time.monotonic() - self.last_used > _AWAY_SECONDS)


class Workspaces:
    """Every browser's workspace. Idle ones expire, and the idlest make room for others."""

    def __init__(self, idle_seconds: float, capacity: int, budget: float = inf) -> None:
        self._idle_seconds = idle_seconds
        self._capacity = capacity
        self._budget = budget
        self._by_id: dict[str, Workspace] = {}
        self._closed: dict[str, str | None] = {}  # what to tell those who come back
        self._lock = Lock()

    def __contains__(self, key: str) -> bool:
        return key in self._by_id

    def open(self, key: str) -> Workspace:
        with self._lock:
            if key not in self._by_id:
                if len(self._by_id) >= self._capacity:
                    self._close(min(self._by_id, key=self._worth), CROWDED_OUT)
                workspace = self._by_id[key] = Workspace(key)
                of_earlier_start = not key.startswith(_START)
                workspace.notice = self._closed.pop(key, RESTARTED if of_earlier_start else None)
            self._by_id[key].last_used = time.monotonic()
            return self._by_id[key]

    def expire(self) -> None:
        now = time.monotonic()
        with self._lock:
            for key, workspace in list(self._by_id.items()):
                if workspace.busy:
                    workspace.last_used = now
                elif now - workspace.last_used > self._idle_seconds:
                    self._close(key, EXPIRED)
            if self._by_id:
                self._make_room(max(self._by_id.values(), key=lambda each: each.last_used), 0)

    def require_room(self, workspace: Workspace, size: int, replacing: bool = True) -> None:
        """For new data of this many bytes. The only user of a private server is never refused."""
        with self._lock:
            fits = self._make_room(workspace, size - workspace.data_bytes * replacing)
        if not fits and not environment.is_private():
            raise ServerFull(
                f"These data take {size / 1e6:,.0f} MB, and this server has no room for them in "
                f"the {self._budget / 1e6:,.0f} MB that its users share. Try again later, load a "
                "smaller table, or ask its owner to raise EFS_MEMORY_MB."
            )

    def close_all(self) -> None:
        with self._lock:
            for key in list(self._by_id):
                self._close(key, EXPIRED)

    def _make_room(self, workspace: Workspace, more: int) -> bool:
        """At the cost of those who have gone away, and only if that is enough or already due."""
        over = sum(each.held for each in self._by_id.values()) + more - self._budget
        away = [w for w in self._by_id.values() if w is not workspace and w.held and w.is_away]
        if more > 0 and sum(w.held for w in away) < over and not environment.is_private():
            return False
        for other in sorted(away, key=lambda each: each.last_used):
            if over > 0:
                over -= other.held
                self._close(other.key, CROWDED_OUT)
        return over <= 0 or more <= 0

    def _worth(self, key: str) -> tuple[bool, bool, float]:
        workspace = self._by_id[key]
        return workspace.busy, workspace.has_work, workspace.last_used

    def _close(self, key: str, reason: str) -> None:
        workspace = self._by_id.pop(key)
        workspace.keep = None  # or its jobs would be recorded as ended
        self._closed[key] = reason if workspace.has_work or workspace.busy else None
        if len(self._closed) > _MOST_CLOSED:
            del self._closed[next(iter(self._closed))]
        for name in list(workspace.jobs):
            workspace.cancel(name)


WORKSPACES = Workspaces(
    environment.IDLE_SECONDS, environment.MAX_WORKSPACES, environment.MEMORY_BYTES
)


def new_id() -> str:
    return _START + secrets.token_urlsafe(32)


def current() -> Workspace:
    if SESSION_KEY not in st.session_state:
        cookie = st.context.cookies.get(COOKIE)
        # A browser that refuses cookies still gets a workspace, until it reloads.
        st.session_state[SESSION_KEY] = cookie if isinstance(cookie, str) and cookie else new_id()
    workspace = WORKSPACES.open(st.session_state[SESSION_KEY])
    if context := get_script_run_ctx():
        workspace.tabs.add(context.session_id)
    return workspace
