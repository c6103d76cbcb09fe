"""The whole study, from a data set to a panel with an honest estimate."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, takewhile
from typing import Any

from efs.data.audit import Audit, audit
from efs.data.dataset import Dataset
from efs.errors import Finding, InputError
from efs.methods.folds import Split
from efs.methods.registry import RECOMMENDED
from efs.methods.task import Ranking
from efs.runtime.cancel import Progress
from efs.runtime.parallel import one_blas_thread, run_all
from efs.study.cost import fold_seconds
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.fits import Fits
from efs.study.fitting.fold import Fold, evaluate_fold
from efs.study.fitting.panel import Ranked, fit_panel, rank_all
from efs.study.fitting.procedure import Sizes
from efs.study.fitting.splits import rounds
from efs.study.scoring.calibration import calibrate
from efs.study.scoring.comparison import Comparison
from efs.study.scoring.diagnosis import positive_class
from efs.study.scoring.evaluation import evaluate, needs_permutations
from efs.study.scoring.held_out import HeldOut
from efs.study.scoring.permutation import DEFAULT_PERMUTATIONS, decide_by_permutations, runner
from efs.study.scoring.sites import site_scores
from efs.study.settings import Settings
from efs.study.source import Source
from efs.study.study import Study
from efs.study.views.account import account_of
from efs.study.views.findings import BY_EYE, UNFINISHED, study_findings

# Gets the share of the work that is done, and the folds finished so far.
OnFold = Callable[[float, Comparison], None]


def run_study(
    dataset: Dataset,
    settings: Settings | dict[str, Any] | None = None,
    progress: OnFold | None = None,
    *,
    scheduler: str | None = None,
    threads: int | None = None,
    **changes: Any,
) -> Study:
    """Compare the methods in outer folds, and fit the final panel.

    `settings` is what a settings file holds; single ones can be given by name, as in
    `run_study(dataset, size=8)`. `scheduler` is the address of a Dask cluster. Neither it nor
    `threads` changes the result.
    """
    given = settings.to_json() if isinstance(settings, Settings) else settings or {}
    return Run(dataset, Settings.from_json(given | changes)).finish(progress, scheduler, threads)


class Run:
    """A study under way: the ranking, then the verdict's folds round by round, then the rivals'."""

    def __init__(self, dataset: Dataset, settings: Settings, earlier: Iterable[Fits] = ()) -> None:
        self._dataset = dataset
        self._audit = audit(dataset, settings.pinned)
        cohort = Cohort.of(dataset, self._audit).steered(
            dataset, settings.pinned, settings.excluded
        )
        self._cohort = cohort
        design = cohort.design
        self.settings = settings = settings.for_outcome(design.outcome)
        positive_class(design.outcome, settings)  # refuses before the long part
        self._rounds = rounds(design, settings)
        self._sizes = Sizes.of(cohort, settings)
        self._source = Source.of(dataset, self._audit)
        self.fits = Fits.none(self._source, design, settings, self._sizes.curve)
        for fits in earlier:
            self.fits.reuse(fits)
        self._steps = [*self._missing()]
        self._done = 0
        self._told = self._rounds_done()
        self.shuffling = False  # the permutation test that decides a small study is under way

    @property
    def seconds(self) -> float:
        """About how long `finish` takes on one core."""
        return sum(seconds for _, seconds in self._steps) + self._shuffles_seconds()

    def finish(
        self,
        progress: OnFold | None = None,
        scheduler: str | None = None,
        threads: int | None = None,
    ) -> Study:
        progress = progress or (lambda share, comparison: None)
        methods = self.settings.methods
        total = self.seconds
        done = 0.0
        so_far = self._comparison(len(self._rounds), methods)

        def arrived(number: int, result: Ranked | Fold) -> None:
            nonlocal done, so_far
            if isinstance(result, Fold):
                self.fits.add(result)
                if len((fold := self.fits.fold(result.test).only(methods)).rankings) == len(
                    methods
                ):
                    so_far = replace(so_far, folds=[*so_far.folds, fold])
            else:
                self.fits.ranked = result
            done += self._steps[number][1]
            progress(min(done / total, 1), so_far)

        with one_blas_thread():
            run_all([fit for fit, _ in self._steps], self._cohort, arrived, scheduler, threads)
            study = self._concluded(self.settings, self._comparison(len(self._rounds), methods))
        if study.evaluation.rule != "permutations":
            return study
        # A test that was not foreseen starts the progress again.
        self.shuffling, begun = True, done / total if self._shuffles_seconds() else 0

        def shuffled(share: float) -> None:
            progress(begun + (1 - begun) * share, study.comparison)

        run = runner(self._cohort, shuffled, scheduler, threads)
        return decide_by_permutations(study, self._cohort, run)

    def news(self) -> Study | None:
        """What is finished, as the study with fewer repeats and rivals that it is.

        There is one after the first round, whenever the rounds have doubled, and after the last.
        """
        done = self._rounds_done()
        last = len(self._rounds)
        ranked = self.fits.ranked
        if not ranked or done == self._told or done < min(2 * self._told, last):
            return None
        self._told, folds = done, self._folds(done)
        methods = [m for m in self.settings.methods if all(m in fold.rankings for fold in folds)]
        repeats = self.settings.repeats if done == last else done
        settings = replace(self.settings, methods=tuple(methods), repeats=repeats)
        if not folds or settings == self.settings or self._shuffles_seconds():
            return None
        study = self._concluded(settings, self._comparison(done, methods))
        return None if study.evaluation.rule == "permutations" else study

    def _missing(self) -> Iterator[tuple[Callable[[Cohort], Ranked | Fold], float]]:
        """The fits that are still to do, each with its seconds."""
        settings = self.settings
        if not self.fits.ranked:
            yield partial(rank_all, settings=settings), self._seconds([RECOMMENDED])
        fit = partial(evaluate_fold, settings=settings, sizes=self._sizes)
        for wanted in (settings.methods[:1], settings.methods[1:]):
            for split in chain(*self._rounds):
                if methods := [m for m in wanted if m not in self.fits.fold(split[1]).rankings]:
                    yield partial(fit, split=split, methods=methods), self._seconds(methods)

    def _seconds(self, methods: Sequence[str]) -> float:
        design = self._cohort.design
        features = self._sizes.curve[-1]
        shape = (len(design), features)
        outputs = design.outcome.n_outputs
        return fold_seconds(shape, outputs, methods, self.settings.network)

    def _shuffles_seconds(self) -> float:
        tests = [test for _, test in chain(*self._rounds)]
        shuffles = DEFAULT_PERMUTATIONS // 2 * needs_permutations(self._cohort.design, tests)
        return shuffles * len(tests) * self._seconds([RECOMMENDED])

    def _folds(self, rounds: int) -> list[Fold]:
        return [self.fits.fold(test) for _, test in chain(*self._rounds[:rounds])]

    def _rounds_done(self) -> int:
        def finished(splits: list[Split]) -> bool:
            return all(RECOMMENDED in self.fits.fold(test).rankings for _, test in splits)

        self._done += len([*takewhile(finished, self._rounds[self._done :])])
        return self._done

    def _comparison(self, rounds: int, methods: Sequence[str]) -> Comparison:
        """Of the folds that have all these methods."""
        folds = [f.only(methods) for f in self._folds(rounds) if {*methods} <= {*f.rankings}]
        outcome = self._cohort.design.outcome
        linear = self.settings.model == "linear"
        return Comparison(outcome, self._sizes.curve, folds, True, self.settings.by_sites, linear)

    def _concluded(self, settings: Settings, comparison: Comparison) -> Study:
        assert self.fits.ranked
        ranking = self.fits.ranked.ranking
        sizes = self._sizes.candidates
        return _concluded(
            self._dataset, self._audit, self._cohort, settings, comparison, ranking, sizes
        )


def resized(study: Study, dataset: Dataset, size: int, progress: Progress) -> Study:
    """With the panel at another size on its curves. `dataset` must be the one it was run on."""
    settings = replace(study.settings, size=size)
    audited = audit(dataset, settings.pinned)
    cohort = Cohort.of(dataset, audited).steered(dataset, settings.pinned, settings.excluded)
    if size < len(cohort.pinned):
        raise InputError(f"{len(cohort.pinned):,} features are pinned: choose a larger size.")
    stopped = [warning for warning in study.warnings if warning.code in UNFINISHED]
    with one_blas_thread():
        ranking = rank_all(cohort, settings).ranking
        study = _concluded(dataset, audited, cohort, settings, study.comparison, ranking, [size])
    study = replace(study, warnings=(*study.warnings, *stopped, Finding("by-eye", BY_EYE)))
    if study.evaluation.rule == "permutations":
        return decide_by_permutations(study, cohort, runner(cohort, progress, None))
    return study


def _concluded(
    dataset: Dataset,
    audited: Audit,
    cohort: Cohort,
    settings: Settings,
    comparison: Comparison,
    ranking: Ranking,
    sizes: list[int],
) -> Study:
    held = HeldOut.of(comparison.folds, cohort.design, sizes, settings.seed, settings.by_sites)
    evaluation = evaluate(held)
    source = Source.of(dataset, audited)
    panel = fit_panel(cohort, settings, ranking, evaluation.sizes[0])
    study = completed(Study(settings, source, cohort.design, comparison, evaluation, panel), held)
    read = *map(Finding.of, dataset.warnings), *audited.findings
    return replace(
        study, warnings=(*read, *study_findings(study, audited)), account=account_of(study)
    )


def completed(study: Study, held: HeldOut) -> Study:
    """With calibration, a diagnostic test's figures and the sites' scores, where those apply."""
    size = study.evaluation.sizes[0]
    if study.classes:
        power, probabilities = calibrate(held, size)
        evaluation = replace(study.evaluation, probabilities=probabilities)
        study = replace(study, evaluation=evaluation, panel=replace(study.panel, power=power))
    sites = tuple(sorted(site_scores(held, size), key=lambda site: site.name)) if held.apart else ()
    return replace(study, sites=sites).as_test()
