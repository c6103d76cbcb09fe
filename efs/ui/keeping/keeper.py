"""Writing a browser's work to the store as it changes."""

from dataclasses import replace
from secrets import token_hex
from threading import Lock
from typing import Any
from weakref import ref

from efs.bundle import study_bytes
from efs.data.options import ReadOptions
from efs.study.study import Study
from efs.study.views.findings import UNFINISHED
from efs.ui.data.loading import JOB, DataState, Loaded
from efs.ui.data.origin import Origin
from efs.ui.explore.state import ExploreState
from efs.ui.keeping.store import Desk, NoRoom, Record, Store, Table, digest
from efs.ui.predict.state import PredictState
from efs.ui.shell.workspace import Workspace
from efs.ui.study.choices import table_choices
from efs.ui.study.state import PERMUTATIONS, STUDY, alike, current_study
from efs.ui.train.state import TRAIN
from efs.ui.widgets.tray import UploadedFile
from efs.wording import counted, listed

_INTERRUPTED = {
    JOB: "A file was being read, and that was interrupted: load it again.",
    STUDY: "A study was running, and was interrupted: run it again.",
    PERMUTATIONS: "A permutation test was running, and was interrupted: run it again.",
}
_FITS = "The fits on Train are gone, as they are not kept."


def owner_of(workspace: Workspace) -> str:
    return digest(workspace.key)


class Keeper:
    """Called after each job and each click. It writes only what has changed."""

    def __init__(self, workspace: Workspace, store: Store, desk: Desk) -> None:
        self._workspace = workspace
        self._store = store
        self._desk = desk
        self._owner = owner_of(workspace)
        self._lock = Lock()
        self._table_seen: object = None
        self._study_seen: object = None
        self._trouble: str | None = None  # as last told
        # What was last kept, with its record's key.
        self._table: tuple[Origin, str] | None = None
        self._study: tuple[Study, str] | None = None

    def __call__(self) -> None:
        try:
            with self._lock:
                self._keep()
        except OSError as error:  # the next call tries again
            if self._trouble != error.strerror:
                self._tell_of(str(error.strerror))
            self._trouble = error.strerror
        else:
            self._trouble = None

    def _tell_of(self, why: str) -> None:
        self._workspace.notice = (
            f"Your latest work could not be kept in {self._store.folder}: {why}. It is still "
            "here until the server stops, so download what you need."
        )

    def _keep(self) -> None:
        workspace = self._workspace
        jobs = {name: job for name, job in [*workspace.jobs.items()] if job.active}
        unkept = [text for n, text in _INTERRUPTED.items() if n in jobs and not jobs[n].settling]
        if TRAIN in workspace.results:
            unkept.append(_FITS)
        self._set_desk(unkept=tuple(unkept))
        if JOB not in jobs or jobs[JOB].settling:
            now = workspace.state(DataState).loaded
            now = now if now and now.origin and now.dataset is workspace.dataset else None
            choices = table_choices(workspace).to_json()
            gene_sets = workspace.state(ExploreState).gene_sets
            if (seen := now and (ref(now), choices, gene_sets)) != self._table_seen:
                self._set_desk(table=self._keep_table(now, choices, gene_sets) if now else None)
                self._table_seen = seen
        if study := current_study(workspace):
            given = workspace.state(PredictState)
            results = [ref(r) for n in (STUDY, PERMUTATIONS) if (r := workspace.results.get(n))]
            state = results, given.samples and ref(given.samples), given.options, given.choices
            if state != self._study_seen:
                self._set_desk(study=self._keep_study(study, given))
                self._study_seen = state

    def _set_desk(self, **changes: Any) -> None:
        if (desk := replace(self._desk, **changes)) != self._desk:
            self._store.set_desk(self._workspace.key, desk)
            self._desk = desk

    def _keep_table(
        self, now: Loaded, choices: dict[str, Any], gene_sets: UploadedFile | None
    ) -> str | None:
        """A decision amends its table's record. Any other file or upload gets one of its own."""
        assert now.origin
        dataset = now.dataset
        earlier, earlier_key = self._table or (None, "")
        is_amended = earlier is now.origin
        is_same_upload = earlier and now.origin.files.get("data", 0) is earlier.files.get("data")
        if is_same_upload and not self._store.has(earlier_key):
            return None  # it was forgotten
        table, contents = _table(now.origin, dataset.options)
        key = digest(f"{self._owner} {table.example} {sorted(table.files.items())} {table.options}")
        summary = "{:,} samples × {:,} features".format(*dataset.values.shape)
        record = Record(
            key, self._owner, dataset.name, summary, dataset.checksum, table, choices=choices
        )
        if gene_sets:
            name, content = gene_sets
            contents[digest(content)] = content
            record = replace(record, gene_sets=(name, digest(content)))
        if not self._save(record, contents):
            return None
        if is_amended and earlier_key != key:
            self._store.forget([*filter(None, [self._store.record(earlier_key)])])
        self._table = now.origin, key
        return key

    def _keep_study(self, study: Study, given: PredictState) -> str | None:
        source = study.source
        # A record is rewritten only by one who had it open, so that a rerun takes nothing from it.
        amended = self._study[1] if self._study and _amends(study, self._study[0]) else None
        is_same_run = self._study and study.panel is self._study[0].panel
        if amended and is_same_run and not self._store.has(amended):
            return None  # it was forgotten
        name = digest(content := study_bytes(study, for_people=False))
        own = (r for r in self._store.records() if r.owner == self._owner)
        same = [r for r in own if r.checksum == source.checksum]
        before = next((r for r in same if r.study == name), None) or self._store.record(amended)
        table = next((r.table for r in (before, *same) if r and r.table), None)
        contents = {name: content}
        if not table and (origin := self._origin_of(study)):
            table, files = _table(origin, source.options)
            contents |= files
        record = Record(
            before.key if before else token_hex(32),
            self._owner,
            source.name,
            _summary(study),
            source.checksum,
            table and replace(table, options=source.options.to_json()),
            name,
        )
        whole = record
        if isinstance(given.samples, Origin):
            samples, files = _table(given.samples, given.options)
            contents |= files
            whole = replace(record, samples=samples, **given.choices._asdict())
        elif before and before.key != amended:
            whole = replace(before, saved=record.saved)
        if not (
            self._save(whole, contents) or self._save(replace(record, table=None), {name: content})
        ):
            return None
        self._study = study, record.key
        return record.key

    def _origin_of(self, study: Study) -> Origin | None:
        """Find the files of a study whose data were changed or replaced while it ran."""
        dataset = self._workspace.results[STUDY].dataset
        if dataset is self._workspace.dataset or dataset.checksum != study.source.checksum:
            return None
        return self._workspace.state(DataState).origins.get(dataset)

    def _save(self, record: Record, contents: dict[str, bytes]) -> bool:
        limit = f"{self._store.limit / 1e6:,.0f} MB (EFS_KEEP_MB)"
        try:
            cut = self._store.save(record, contents)
        except NoRoom:
            self._tell_of(f"it is over the limit of {limit}")
            return False
        if cut:
            titles = listed({each.title for each in cut if each.owner == self._owner})
            self._workspace.notice = (
                f"To stay under {limit}, {titles or 'older work'} is no longer kept in full. "
                "Uploads go before studies do."
            )
        return True


def _amends(study: Study, earlier: Study) -> bool:
    has_all = {v.name for v in earlier.validations} <= {v.name for v in study.validations}
    has_all &= earlier.permuted is None or study.permuted is not None
    return study.panel is earlier.panel or (has_all and alike(study, earlier))


def _summary(study: Study) -> str:
    found = study.evaluation
    size = counted(study.panel.size, "feature")
    facts = [size, study.design.outcome.in_words(found.estimate)] if found.signal else ["no signal"]
    if other := study.explained_by:
        facts = [f"explained by {other.in_words}"]
    elif found.signal and study.caveats:
        facts.append("with a warning")
    if study.source.options.only:
        facts.append(study.source.options.subset_in_words)
    if study.design.covariates:
        facts.append(f"beyond {listed(study.design.covariates.levels)}")
    if study.settings.pinned:
        facts.append(counted(len(study.settings.pinned), "pin"))
    if any(warning.code in UNFINISHED for warning in study.warnings):
        facts.append("stopped early")
    if study.validations:
        facts.append("with a validation")
    outcome = study.source.label_name
    if study.design.outcome.kind == "survival":  # its label is the column of times
        outcome = f"time to {study.source.options.event or 'the event'}"
    return f"Study of {outcome}: {', '.join(facts)}"


def _table(origin: Origin, options: ReadOptions) -> tuple[Table, dict[str, bytes]]:
    files = {role: (name, digest(content)) for role, (name, content) in origin.files.items()}
    contents = {files[role][1]: content for role, (_, content) in origin.files.items()}
    return Table(origin.example, files, options.to_json()), contents
