"""The methods side by side: curves, overlaps and tests, all derived from the folds."""

from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr

from efs.methods.registry import (
    COVARIATES_ALONE,
    GATED,
    METHODS,
    PLAIN,
    RECOMMENDED,
    WEIGHTED_SUM,
    names_for,
)
from efs.outcomes import Outcome
from efs.outcomes.base import Blocks
from efs.runtime.memo import Memo
from efs.study.fitting.fold import Fold
from efs.study.scoring.evaluation import SIGNIFICANCE, Evaluation


@dataclass(frozen=True)
class RivalTest:
    """The panel against one rival that keeps as many features."""

    rival: str
    accuracy: float  # the rival's
    difference: float  # the panel's estimate less that
    p_value: float  # NaN with a single split

    @property
    def result(self) -> str:
        if not self.p_value < SIGNIFICANCE:
            return "no clear difference"
        return "better" if self.difference > 0 else "worse"


@dataclass(frozen=True, eq=False)
class Comparison:
    outcome: Outcome
    sizes: list[int]  # the last is all features
    folds: list[Fold]  # while a study runs, those finished so far
    pooled: bool = True  # as the verdict is; the first release's curves were means over the folds
    blocks: Blocks | None = None  # within which samples are compared
    linear: bool = False  # the panel's model is a weighted sum
    most: int | None = None  # features that the recommended method had, with several tables
    _memo: Memo = field(default_factory=Memo, init=False, compare=False)

    @property
    def scored(self) -> list[int]:
        """List the places of the folds that count."""
        places = list(range(len(self.folds)))
        if not self.by_site:
            return places
        return [k for k in places if self.outcome.take(self.folds[k].test).varies] or places

    @property
    def by_site(self) -> bool:
        """Tell whether each fold is a site."""
        return bool(self.blocks and self.blocks.are_new)

    @property
    def methods(self) -> list[str]:
        return [key for key in METHODS if self.folds and key in self.folds[0].predictions]

    @property
    def references(self) -> list[str]:
        return [
            key
            for key in (GATED, PLAIN, COVARIATES_ALONE)
            if self.folds and key in self.folds[0].predictions
        ]

    @property
    def names(self) -> dict[str, str]:
        return names_for(self.outcome) | ({RECOMMENDED: WEIGHTED_SUM} if self.linear else {})

    def scores(self, method: str, balanced: bool = True) -> np.ndarray:
        """Score folds × sizes by the outcome's measure, or by plain accuracy as the paper does."""

        def of_each_fold() -> np.ndarray:
            folds = (self.folds[k] for k in self.scored)
            return np.array([self._scores(f.test, f.predictions[method], balanced) for f in folds])

        return self._memo.get(f"{method} {balanced}", (), of_each_fold)

    def curves(self, balanced: bool = True) -> pd.DataFrame:
        """Tabulate the curves by `method` and `size`, with `accuracy` and its standard `error`."""
        rows = []
        for method in self.methods + self.references:
            scores = self.scores(method, balanced)
            sizes = self.sizes[-scores.shape[1] :]
            predictions = [fold.predictions[method] for fold in self.folds]
            means = self._overall(predictions) if balanced else scores.mean(axis=0)
            errors = self._standard_error(scores)
            rows += [(method, *point) for point in zip(sizes, means, errors, strict=True)]
        curves = pd.DataFrame(rows, columns=["method", "size", "accuracy", "error"])
        most = max(self.most or self.sizes[-1], self.sizes[0])
        is_measured = (curves["method"] != RECOMMENDED) | (curves["size"] <= most)
        return curves[is_measured].reset_index(drop=True)

    def table(self, balanced: bool = True, digits: int = 2) -> pd.DataFrame:
        """Lay the curves out as the paper's Tables 1 and 2, with sizes down and methods across.

        Accuracies are in percent, with these digits; other measures are as precise.
        """
        wide = self.curves(balanced).pivot(index="size", columns="method", values="accuracy")
        if COVARIATES_ALONE in wide:  # they are the same whatever the size
            wide[COVARIATES_ALONE] = wide[COVARIATES_ALONE].bfill()
        wide = (100 * wide[self.methods + self.references]).round(digits).rename(columns=self.names)
        wide = wide if self.outcome.percent else (wide / 100).round(digits + 2)
        return wide.rename_axis(index="Features", columns=None).reset_index()

    def rival_tests(self, evaluation: Evaluation) -> list[RivalTest]:
        """Test the panel against each rival by Nadeau and Bengio's corrected resampled t-test.

        Our side is the estimate and not the curve, since the size was chosen to suit it.
        """
        at = [self.sizes.index(size) for size in evaluation.sizes]
        rival_tests = []
        for rival in self.methods[1:]:
            theirs = [f.predictions[rival][[i]] for f, i in zip(self.folds, at, strict=True)]
            accuracy = float(self._overall(theirs)[0])
            gaps = self.scores(RECOMMENDED) - self.scores(rival)
            gaps = gaps[np.arange(len(gaps)), np.take(at, self.scored)]
            difference = evaluation.estimate - accuracy
            error = self._standard_error(gaps)
            # The correction can take a lead away, but is no evidence of a loss.
            shown = min(abs(difference), abs(gaps.mean()))
            p_value = 2 * stdtr(len(gaps) - 1, -shown / (error + 1e-12))
            rival_tests.append(RivalTest(rival, accuracy, difference, float(p_value)))
        return rival_tests

    def counting_as(self, representatives: np.ndarray) -> "Comparison":
        """Replace each feature in the rankings by the one that it counts as."""
        rankings = ({m: representatives[r] for m, r in f.rankings.items()} for f in self.folds)
        folds = [replace(f, rankings=r) for f, r in zip(self.folds, rankings, strict=True)]
        return replace(self, folds=folds)

    def chosen_shares(self, method: str, sizes: int | list[int]) -> pd.Series:
        """Give each feature's share of the folds that had it among their best, highest first."""
        folds = zip(self.folds, np.broadcast_to(sizes, len(self.folds)), strict=True)
        best = np.concatenate([pd.unique(fold.rankings[method][:size]) for fold, size in folds])
        return pd.Series(best).value_counts(sort=True) / len(self.folds)

    def overlap(self, size: int) -> pd.DataFrame:
        """Give the share of the best `size` features that each two methods have in common.

        The diagonal compares one method's folds with each other: it is the list's stability.
        """
        best = {m: [set(fold.rankings[m][:size]) for fold in self.folds] for m in self.methods}

        def shared(a: str, b: str) -> float:
            pairs = combinations(best[a], 2) if a == b else zip(best[a], best[b], strict=True)
            shares = [len(one & other) / len(one) for one, other in pairs]
            return float(np.mean(shares)) if shares else np.nan

        return pd.DataFrame({a: {b: shared(a, b) for b in best} for a in best})

    def _overall(self, predictions: list[np.ndarray]) -> np.ndarray:
        """Score each model over all folds, from each fold's models × test samples."""
        tests = [fold.test for fold in self.folds]
        if self.pooled:
            return self.outcome.scorer(tests, np.hstack(predictions), self.blocks)(None)[0]
        return np.mean([*map(self._scores, tests, predictions)], axis=0)

    def _scores(
        self, test: np.ndarray, predictions: np.ndarray, balanced: bool = True
    ) -> np.ndarray:
        if balanced:
            return self.outcome.scorer([test], predictions, self.blocks)(None)[0]
        return np.mean(self.outcome.categories.y[test] == predictions, axis=1)

    def _standard_error(self, scores: np.ndarray) -> np.ndarray:
        """Give the error of the folds' mean, enlarged because their training samples overlap."""
        if len(scores) < 2:
            return np.full(scores.shape[1:], np.nan)
        tested = np.mean([len(fold.test) for fold in self.folds])
        factor = 1 / len(scores) + tested / (len(self.outcome) - tested)
        return np.sqrt(factor * scores.var(axis=0, ddof=1))
