"""How the held-out answers fall among the classes."""

from itertools import compress, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from efs.study.results import Results
from efs.study.scoring.held_out import HeldOut, having
from efs.study.scoring.validation import Validation
from efs.study.views.tables import predictions_table

OFTEN = 0.5  # a sample misclassified in this share of its tests is worth a look
_HALF_A_STEP = 0.0005  # of the false positive rates at which a mean curve is given


class Confusion(NamedTuple):
    """Numbers of samples, by true × predicted class."""

    counts: pd.DataFrame
    covariates_alone: pd.DataFrame | None = None


def cohort_confusion(validation: Validation) -> Confusion:
    """Count the calls that the cohort's samples got."""
    held = validation.held_out
    alone = held.of_covariates
    return Confusion(
        _counts(held, held.predicted[0]), _counts(held, alone.predicted[0]) if alone else None
    )


def study_confusion(study: Results) -> Confusion:
    """Share out each class's samples at the reported rates, which allow for the study's choices."""
    held = study.held_out
    sizes = _counts(held, held.predicted[0]).sum(axis=1)
    if test := study.diagnosis:
        right = np.where(sizes.index == test.positive, test.sensitivity[0], test.specificity[0])
        shares = np.where(np.eye(2), right[:, None], 1 - right[:, None])
    else:
        shares = _shares(held, study.evaluation.estimate)
    counts = pd.DataFrame(shares, sizes.index, sizes.index).mul(sizes, axis=0)
    if not (alone := held.of_covariates):
        return Confusion(counts)
    shares = _shares(alone, alone.scores(None)[0, 0])
    return Confusion(counts, pd.DataFrame(shares, sizes.index, sizes.index).mul(sizes, axis=0))


def _tally(held: HeldOut, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    truth = held.design.outcome.categories
    sums = np.zeros((truth.n_outputs, truth.n_outputs))
    np.add.at(sums, (truth.y[held.rows], predicted), weights)
    return sums


def _counts(held: HeldOut, predicted: np.ndarray) -> pd.DataFrame:
    """Count the scored samples. A sample's tests add up to one."""
    weights = (held.by_entry()[0] > 0) / np.bincount(held.rows)[held.rows]
    names = held.design.outcome.categories.names
    return pd.DataFrame(_tally(held, predicted, weights), index=names, columns=names)


def _shares(held: HeldOut, estimate: float) -> np.ndarray:
    """Give the shares of each class's calls in the draws, with as many errors as the estimate."""
    sums = np.sum([_tally(held, held.predicted[at], w) for at, w in held.left_out.items()], axis=0)
    errors = sums - np.diag(np.diag(sums))
    errors *= (1 - estimate) * sums.sum() / (errors.sum() or 1)
    totals = np.maximum(sums.sum(axis=1), errors.sum(axis=1))
    errors /= np.where(totals, totals, 1)[:, None]
    return errors + np.diag(1 - errors.sum(axis=1))


def misclassified_table(study: Results) -> pd.DataFrame:
    """List the samples that were often called wrongly, worst first."""
    tests = predictions_table(study)
    if (has := having(study.design, study.evaluation.table)) is not None:
        tests = tests[tests["sample"].isin(compress(study.source.samples, has))].copy()
    tests["tested"] = tests.groupby("sample")["fold"].transform("size")
    wrong = tests[tests["class"] != tests["predicted"]].groupby("sample")
    table = wrong.agg(
        **{name: (name, "first") for name in ("sample", "class")},
        mistaken_for=("predicted", lambda names: names.mode().iloc[0]),
        wrong=("fold", "size"),
        tested=("tested", "first"),
    )
    share = table["wrong"] / table["tested"]
    worst = share[share >= OFTEN].sort_values(ascending=False, kind="stable")
    return table.loc[worst.index].reset_index(drop=True)


class Roc(NamedTuple):
    false_rate: np.ndarray
    true_rate: np.ndarray
    area: float


def roc_curve(held: HeldOut, positive: int) -> Roc:
    """Give the ROC curve of one class against the rest, corrected as its AUC is.

    It is the mean over the sizes that the draws chose, on the samples that they left out, unless
    that flatters the panel.
    """
    plain = _mean_roc(held, positive, {held.best: held.by_entry()[0]})
    return min(plain, _mean_roc(held, positive, held.left_out), key=lambda curve: curve.area)


def _mean_roc(held: HeldOut, positive: int, weights: dict[int, np.ndarray]) -> Roc:
    """Average the curves of these sizes, and those of sites as their scores are averaged."""
    is_positive = held.design.outcome.categories.y[held.rows] == positive
    curves = []
    shares = []
    for (size, own), part in product(weights.items(), held.parts):
        part = part[own[part] > 0]
        if len(set(is_positive[part])) > 1:  # the data's own split may test no sample of a class
            scores = held.outputs[size, part, positive]
            curves.append(rates(is_positive[part], scores, own[part]))
            shares.append(own[part].sum())
    if not curves:
        return Roc(np.array([]), np.array([]), np.nan)
    false_rate = np.unique(np.concatenate([x for x, _ in curves]).round(3)).repeat(2)
    steps = false_rate + np.resize([-_HALF_A_STEP, _HALF_A_STEP], len(false_rate))
    true_rate = np.average([np.interp(steps, *curve) for curve in curves], axis=0, weights=shares)
    return Roc(false_rate, true_rate, float(np.trapezoid(true_rate, false_rate)))


def rates(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Give the false and the true positive rate at each threshold, from 0 up to 1."""
    place = 1 + np.unique(-scores, return_inverse=True)[1]
    sums = np.array([np.bincount(place, weights * (is_positive == side)) for side in (0, 1)])
    sums = sums.cumsum(axis=1)
    return sums / sums[:, -1:]
