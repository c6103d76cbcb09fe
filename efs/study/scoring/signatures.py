"""A published signature on the panel's own tests, beside random lists of its size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtr

from efs.data.dataset import Dataset
from efs.data.signatures import Located, Signature, locate
from efs.methods.folds import Split
from efs.methods.task import Task
from efs.methods.weighted_sum import fit_weighted_sum
from efs.outcomes import Classes
from efs.outcomes.base import RIDGE
from efs.runtime.cancel import Progress, part_of
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.procedure import Procedure
from efs.study.scoring.evaluation import Score, evaluate
from efs.study.scoring.held_out import HeldOut
from efs.study.scoring.secondary import Performance
from efs.study.settings import Settings

RANDOM_LISTS = 100


@dataclass(frozen=True)
class SignatureScore:
    name: str
    features: tuple[str, ...]  # that stood for its markers, one for each gene
    absent: tuple[str, ...]
    ambiguous: tuple[str, ...]
    unusable: tuple[str, ...]
    unweighted: tuple[str, ...]
    is_fixed: bool  # its weights are the published ones; otherwise they were fitted in the folds
    positive: str | None  # of two classes, the one that a higher fixed score was taken to mean
    panel: Performance
    own: Performance | None = None  # None without features, or without folds
    p_value: float | None = None  # that it differs from the panel
    random: tuple[Score, ...] = ()  # none if the other features are too few
    unmeasured: int = 0  # samples that lack one of its tables
    across: tuple[str, str] | None = None  # this and the next as in `Located`
    renamings: str = ""

    @property
    def missed(self) -> tuple[str, ...]:
        return *self.absent, *self.ambiguous, *self.unusable

    @property
    def as_good(self) -> int:
        """Count the random lists that do at least as well."""
        return sum(score >= self.own.estimate for score in self.random) if self.own else 0

    def summary(self) -> dict[str, Any]:
        """Give an entry of the JSON's `signatures`."""
        return {
            "name": self.name,
            "estimate": self.own and self.own.estimate,
            "interval": self.own and list(self.own.interval),
            "absent": list(self.missed),
            "p_value": self.p_value,
            "features": list(self.features),
            "weights": "published" if self.is_fixed else "fitted",
            "random_as_good": self.as_good / len(self.random) if self.random else None,
        }


@dataclass(frozen=True, eq=False)
class SignatureScorer:
    """It scores lists where the panel was tested. The splits' tests are the entries of `held`."""

    dataset: Dataset
    cohort: Cohort
    splits: list[Split]
    held: HeldOut
    settings: Settings
    positive: str | None

    def scores(
        self, signatures: Sequence[Signature], progress: Progress = lambda share: None
    ) -> tuple[SignatureScore, ...]:
        if not signatures:
            return ()
        spread = usable_spread(self.cohort)
        count = len(signatures)
        return tuple(
            self._score(each, spread, part_of(progress, done / count, (done + 1) / count))
            for done, each in enumerate(signatures)
        )

    def _score(
        self, signature: Signature, spread: dict[int, float], progress: Progress
    ) -> SignatureScore:
        held = self.held
        found = locate(signature, self.dataset, spread)
        # One sum cannot tell three classes apart.
        is_fixed = bool(signature.weights) and held.design.outcome.n_outputs <= 2
        score = SignatureScore(
            name=signature.name,
            features=tuple(self.dataset.features[column] for column in found.columns),
            absent=found.absent,
            ambiguous=found.ambiguous,
            unusable=found.unusable,
            unweighted=signature.unweighted,
            across=found.across,
            renamings=found.renamings,
            is_fixed=is_fixed,
            positive=self.positive,
            panel=Performance.of(evaluate(held)),
        )
        if not found.columns.size or not self.splits:
            return score
        tables = self.cohort.tables_of(found.columns)
        others = np.setdiff1d([*spread], found.columns)
        others = others[np.any([self.cohort.recipes[k].holds(others) for k in tables], axis=0)]
        rng = np.random.default_rng(self.settings.seed)
        size = len(found.columns)
        count = RANDOM_LISTS if len(others) >= 2 * size else 0
        lists = [rng.choice(others, size, replace=False) for _ in range(count)]
        needed = np.unique(np.concatenate([found.columns, *(lists or [others])]))
        cohort = _among(self.cohort, needed)

        predicted = self._predicted(cohort, found, is_fixed, lists, progress)
        own = self._on_the_tests(predicted[:1])
        performance = Performance.of(evaluate(own))
        has_tables = np.all(self.dataset.has_table[cohort.rows][:, tables], axis=1)
        return replace(
            score,
            own=performance,
            p_value=_paired_p(held, own, score.panel.estimate - performance.estimate),
            random=tuple(self._on_the_tests(predicted).scores(None)[0, 1:].tolist()),
            unmeasured=int((~has_tables[np.unique(held.rows)] & (held.weights > 0)).sum()),
        )

    def _predicted(
        self,
        cohort: Cohort,
        found: Located,
        is_fixed: bool,
        lists: list[np.ndarray],
        progress: Progress,
    ) -> np.ndarray:
        """Predict the held-out entries, in a row for the signature and one for each list."""
        folds = []
        for done, (rows, test) in enumerate(self.splits):
            progress(done / len(self.splits))
            procedure = Procedure.on(cohort, rows, self.settings)
            unseen = procedure.unseen(test)
            if is_fixed:
                own = _by_fixed_weights(procedure, unseen, found, self.positive)
            else:
                own = _by_fitted_weights(procedure, unseen, found.columns)
            folds.append([own, *(_by_fitted_weights(procedure, unseen, each) for each in lists)])
        predicted = np.hstack(folds)
        if not self.held.external:
            return predicted

        predicted = predicted[:, np.argsort(np.concatenate([test for _, test in self.splits]))]
        outcome = self.held.design.outcome
        if isinstance(outcome, Classes):  # the cohort may lack some of the study's classes
            return outcome.positions(cohort.design.outcome.categories.names)[predicted]
        if is_fixed and outcome.kind == "survival" and not cohort.design.covariates:
            whole = Procedure.on(cohort, cohort.everyone, self.settings)  # nothing needs fitting
            predicted[0] = whole.unseen(cohort.everyone).X @ _weights_for(whole, found)
        return predicted

    def _on_the_tests(self, predicted: np.ndarray) -> HeldOut:
        held = self.held.of_predictions([1] * len(predicted), predicted)
        return replace(held, external=self.held.external)


def usable_spread(cohort: Cohort) -> dict[int, float]:
    """Give the standard deviation of each column that a signature may use, once it is prepared."""
    usable = _among(cohort, cohort.profile).preparation_of(cohort.everyone)
    return dict(zip(usable.columns.tolist(), usable.scaling.scale.tolist(), strict=True))


def _among(cohort: Cohort, columns: np.ndarray) -> Cohort:
    """Pins, exclusions and candidates bind the panel, and not a signature."""
    return replace(cohort, columns=columns, pinned=(), origin=cohort.origin or cohort)


def _by_fitted_weights(procedure: Procedure, unseen: Task, columns: np.ndarray) -> np.ndarray:
    at = np.flatnonzero(np.isin(procedure.preparation.columns, columns))
    task, unseen = (
        each.columns(at) if at.size else replace(each, X=0 * each.X[:, :1])
        for each in (procedure.task, unseen)
    )
    return procedure.renumbered(unseen.predict(fit_weighted_sum(task)))


def _by_fixed_weights(
    procedure: Procedure, unseen: Task, found: Located, positive: str | None
) -> np.ndarray:
    """Fit only the threshold or line that turns the sum into an answer, and never its direction."""
    weights = _weights_for(procedure, found)
    weights /= (procedure.task.X @ weights).std() or 1
    task, unseen = (replace(t, X=(t.X @ weights)[:, None]) for t in (procedure.task, unseen))
    line = fit_weighted_sum(task, RIDGE, softens=False)
    rising = task.outcome.categories.names.index(positive) if positive else 0
    if line.W[rising, 0] < 0:
        line = replace(line, W=-line.W)
    return procedure.renumbered(unseen.predict(line))


def _weights_for(procedure: Procedure, found: Located) -> np.ndarray:
    """Give the weight of each prepared column, in which a Ct value runs backwards."""
    given = dict(zip(found.columns.tolist(), found.weights, strict=True))
    preparation = procedure.preparation
    weights = preparation.directions * [given.get(i, 0) for i in preparation.columns.tolist()]
    if procedure.covariate_model:  # which has scaled each column again
        weights = weights * procedure.covariate_model.spread
    return (weights / (np.abs(weights).max() or 1)).astype(np.float32)


def _paired_p(panel: HeldOut, other: HeldOut, difference: float) -> float:
    """Test the difference by its spread over the panel's own bootstrap draws."""
    gaps = np.concatenate(
        [
            panel.scores(drawn.scoring)[np.arange(len(drawn.size)), drawn.size]
            - other.scores(drawn.scoring)[:, 0]
            for drawn in panel.draws()
        ]
    )
    share = len(panel.rows) / len(panel.tests) / len(panel.design) * (len(panel.tests) > 1)
    error = gaps.std() / np.sqrt(1 - share)  # as in `HeldOut.interval`
    return float(2 * ndtr(-abs(difference) / (error + 1e-9)))
