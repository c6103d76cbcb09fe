"""Writing a browser's work to the store as it changes."""

from dataclasses import replace
from secrets import token_hex
from threading import Lock
from weakref import ref

from efs.bundle import study_bytes
from efs.data.options import ReadOptions
from efs.study.study import Study
from efs.study.views.findings import UNFINISHED
from efs.ui.data.loading import JOB, DataState, Loaded, Origin
from efs.ui.keeping.store import Desk, NoRoom, Record, Store, Table, digest
from efs.ui.predict.state import PredictState
from efs.ui.shell import environment
from efs.ui.shell.workspace import Workspace
from efs.ui.study.state import PERMUTATIONS, STUDY, alike, current_study
from efs.ui.train.state import TRAIN
from efs.wording import counted

_INTERRUPTED = {
    JOB: "A file was being read, and that was interrupted: load it again.",
    STUDY: "A study was running, and was interrupted: run it again.",
    PERMUTATIONS: "A permutation test was running, and was interrupted: run it again.",
}
_FITS = "The fits on Train are gone, as they are not kept."


def owner_of(workspace: Workspace) -> str:
    return "" if environment.is_private() else digest(workspace.key)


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
        self._last: tuple[Study, str] | None = None  # the study last kept, and its file's name

    def __call__(self) -> None:
        try:
            with self._lock:
                self._keep()
        except (NoRoom, OSError) as error:
            limit = f"it is over the limit of {self._store.limit / 1e6:,.0f} MB (EFS_KEEP_MB)"
            why = error.strerror if isinstance(error, OSError) else limit
            self._workspace.notice = (
                f"Your latest work could not be kept in {self._store.folder}: {why}. It is still "
                "here until the server stops, so download what you need."
            )

    def _keep(self) -> None:
        workspace = self._workspace
        desk = self._desk
        jobs = {name: job for name, job in [*workspace.jobs.items()] if job.active}
        unkept = [text for n, text in _INTERRUPTED.items() if n in jobs and not jobs[n].settling]
        desk = replace(desk, unkept=(*unkept, _FITS) if TRAIN in workspace.results else (*unkept,))
        try:
            if JOB not in jobs or jobs[JOB].settling:
                now = workspace.state(DataState).loaded
                now = now if now and now.origin and now.dataset is workspace.dataset else None
                if (seen := now and ref(now)) != self._table_seen:
                    self._table_seen = seen
                    desk = replace(desk, table=None)
                    desk = replace(desk, table=self._keep_table(now) if now else None)
            if study := current_study(workspace):
                given = workspace.state(PredictState)
                results = [ref(r) for n in (STUDY, PERMUTATIONS) if (r := workspace.results.get(n))]
                said = given.samples and ref(given.samples), given.options, given.rescale
                if (state := (results, said, given.drop_absent)) != self._study_seen:
                    self._study_seen = state
                    desk = replace(desk, study=None)
                    desk = replace(desk, study=self._keep_study(study, given))
        finally:
            if desk != self._desk:
                self._desk = desk
                self._store.set_desk(workspace.key, desk)

    def _keep_table(self, now: Loaded) -> str:
        assert now.origin
        dataset = now.dataset
        (table, contents) = _table(now.origin, now.dataset.options)
        key = digest(f"{self._owner} {table.example or table.files['data']}")
        summary = "{:,} samples × {:,} features".format(*dataset.values.shape)
        record = Record(key, self._owner, dataset.name, summary, dataset.checksum, table)
        self._store.save(record, contents)
        return key

    def _keep_study(self, study: Study, given: PredictState) -> str:
        source = study.source
        name = digest(content := study_bytes(study, for_people=False))
        own = (r for r in self._store.records() if r.owner == self._owner)
        same = [r for r in own if r.checksum == source.checksum]
        # A record is rewritten only by one who had it open, so that a rerun takes nothing from it.
        copy = next((r for r in same if r.study == name), None)
        amended = self._last and _amends(study, self._last[0]) and self._last[1]
        before = copy or next((r for r in same if r.study and r.study == amended), None)
        table = next((r.table for r in (before, *same) if r and r.table), None)
        record = Record(
            before.key if before else token_hex(32),
            self._owner,
            source.name,
            _summary(study),
            source.checksum,
            table and replace(table, options=source.options.to_json()),
            name,
        )
        contents = {name: content}
        if isinstance(given.samples, Origin):
            samples, files = _table(given.samples, given.options)
            rescale = given.rescale
            drop_absent = given.drop_absent
            contents = contents | files
            record = replace(record, samples=samples, rescale=rescale, drop_absent=drop_absent)
        elif copy and name != amended:
            record = replace(copy, saved=record.saved)
        self._store.save(record, contents)
        self._last = study, name
        return record.key


def _amends(study: Study, earlier: Study) -> bool:
    has_all = {v.name for v in earlier.validations} <= {v.name for v in study.validations}
    has_all &= earlier.permuted is None or study.permuted is not None
    return study.panel is earlier.panel or (has_all and alike(study, earlier))


def _summary(study: Study) -> str:
    found = study.evaluation
    size = counted(study.panel.size, "feature")
    facts = [size, study.design.outcome.in_words(found.estimate)] if found.signal else ["no signal"]
    facts += [counted(len(study.comparison.folds), "split")]
    if any(warning.code in UNFINISHED for warning in study.warnings):
        facts.append("stopped early")
    if study.validations:
        facts.append("with a validation")
    return f"Study of {study.source.label_name}: {', '.join(facts)}"


def _table(origin: Origin, options: ReadOptions) -> tuple[Table, dict[str, bytes]]:
    files = {role: (name, digest(content)) for role, (name, content) in origin.files.items()}
    contents = {files[role][1]: content for role, (_, content) in origin.files.items()}
    return Table(origin.example, files, options.to_json()), contents
