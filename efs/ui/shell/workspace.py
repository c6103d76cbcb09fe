"""One browser's data, settings, jobs and results. Pages get theirs from `current()`.

It lives in the server, under the id in a cookie, so it outlasts clicks, page switches and reloads.
Keep anything large here and not in `st.session_state`, where it would not expire.
"""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Any, TypeVar

import streamlit as st

from efs.core.cancel import check_cancelled
from efs.data.audit import Audit, audit
from efs.data.dataset import Dataset
from efs.data.synthetic import xor1_dataset
from efs.study.cohort import Cohort
from efs.ui.shell import environment
from efs.ui.shell.jobs import POOL, Job
from efs.ui.shell.presets import preset

COOKIE = "efs_workspace"
SESSION_KEY = "workspace_id"
State = TypeVar("State")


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
    def __init__(self) -> None:
        self.dataset, self.audit = _first_dataset()
        # Train's settings, which Compare also reads. λ1 and h are None if cross-validation chooses.
        self.network, self.size = preset(self.dataset).network, preset(self.dataset).size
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
        if dataset.example != self.dataset.example:
            self.network, self.size = preset(dataset).network, preset(dataset).size
            self.by_hand = self.network
        self.size = min(self.size, len(dataset.features))
        self.dataset, self.audit, self._cohort = dataset, audited, None

    def unload(self) -> None:
        self.load(*_first_dataset())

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
            value = work(job)
            check_cancelled()
            self.results[name] = Result(value, dataset, settings)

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


class Workspaces:
    """Every browser's workspace. Idle ones expire, and the idlest makes room for a new one."""

    def __init__(self, idle_seconds: float, capacity: int) -> None:
        self._idle_seconds, self._capacity = idle_seconds, capacity
        self._by_id: dict[str, Workspace] = {}
        self._lock = Lock()

    def __contains__(self, key: str) -> bool:
        return key in self._by_id

    def open(self, key: str) -> Workspace:
        with self._lock:
            if key not in self._by_id:
                if len(self._by_id) >= self._capacity:
                    self._close(min(self._by_id, key=self._worth))
                self._by_id[key] = Workspace()
            self._by_id[key].last_used = time.monotonic()
            return self._by_id[key]

    def expire(self) -> None:
        now = time.monotonic()
        with self._lock:
            for key, workspace in list(self._by_id.items()):
                if workspace.busy:
                    workspace.last_used = now
                elif now - workspace.last_used > self._idle_seconds:
                    self._close(key)

    def close_all(self) -> None:
        with self._lock:
            for key in list(self._by_id):
                self._close(key)

    def _worth(self, key: str) -> tuple[bool, bool, float]:
        workspace = self._by_id[key]
        has_work = bool(workspace.results) or workspace.dataset is not _first_dataset()[0]
        return workspace.busy, has_work, workspace.last_used

    def _close(self, key: str) -> None:
        workspace = self._by_id.pop(key)
        for name in list(workspace.jobs):
            workspace.cancel(name)


WORKSPACES = Workspaces(environment.IDLE_SECONDS, environment.MAX_WORKSPACES)


def new_id() -> str:
    return secrets.token_urlsafe(32)


def current() -> Workspace:
    if SESSION_KEY not in st.session_state:
        cookie = st.context.cookies.get(COOKIE)
        # A browser that refuses cookies still gets a workspace, until it reloads.
        st.session_state[SESSION_KEY] = cookie if isinstance(cookie, str) and cookie else new_id()
    elif st.session_state[SESSION_KEY] not in WORKSPACES:
        st.session_state["workspace_expired"] = True
    return WORKSPACES.open(st.session_state[SESSION_KEY])
