"""Whether rescaled samples run the way that the study's did."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import stdtr

from efs.data.dataset import Dataset
from efs.data.options import NeedsChoice
from efs.outcomes import Classes, Outcome
from efs.study.fitting.model import Model

Run = Literal["forwards", "backwards", "unclear"]
SIGNIFICANCE = 0.05  # one-sided
STRICT = 0.01  # the same, for one marker of several


def run_of(model: Model, values: np.ndarray, outcome: Outcome | None) -> Run:
    """Tell which way the panel's score goes with the samples' outcomes, beyond chance."""
    if outcome is None or not outcome.varies or len(outcome) < 4:
        return "unclear"
    scores = _centred_ranks(model.outputs(values, None))
    truth = outcome.members if isinstance(outcome, Classes) else outcome.residuals.T
    return _run(scores, truth)


def run_of_markers(values: np.ndarray, expected: np.ndarray) -> Run:
    """Tell the same from the markers themselves, and what the study expects of them."""
    return _run(_centred_ranks(values), expected)


def _run(ranks: np.ndarray, truth: np.ndarray) -> Run:
    p = _p_of_less(ranks.ravel(), (truth - truth.mean(axis=0)).ravel(), len(ranks))
    return (
        "backwards" if p < SIGNIFICANCE / 2 else "forwards" if p > 1 - SIGNIFICANCE else "unclear"
    )


def doubt_about(dataset: Dataset, run: Run = "unclear") -> str:
    if run == "backwards":
        return f"The panel runs backwards in the outcomes of {dataset.name}."
    return f"Nothing shows which way the values in {dataset.name} run."


def direction_question(why: str) -> NeedsChoice:
    question = f"{why} Say whether a higher value means less, as with qPCR's Ct or ΔCt"
    return NeedsChoice(question, "ct", ["yes", "no"])


def against_outcomes(values: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Mark the markers that oppose what the study expects at each sample's outcome."""
    ours, theirs = _centred_ranks(values), _centred_ranks(expected)
    p = [_p_of_less(a, b, len(values)) for a, b in zip(ours.T, theirs.T, strict=True)]
    return np.array(p) < min(STRICT, SIGNIFICANCE / len(p))


def against_others(values: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Mark the markers that go against the others, with which they went in the study.

    One reversed marker casts doubt on its partners too, so the worst is turned round first.
    Correlations cannot show a table that is reversed as a whole.
    """
    new, old = _centred_ranks(values), _centred_ranks(training)
    old /= np.maximum(np.linalg.norm(old, axis=0), 1e-12)
    k = new.shape[1]
    weights = old.T @ old - np.eye(k)
    weights[np.abs(weights) < 3 / np.sqrt(len(old))] = 0  # what chance would give in the study
    found = np.zeros(k, bool)
    for _ in range(k // 2):
        others = new @ weights
        p = np.array([_p_of_less(new[:, j], others[:, j], len(new)) for j in range(k)])
        if p.min() >= min(STRICT, SIGNIFICANCE / k):
            break
        found[p.argmin()] = True
        new[:, p.argmin()] *= -1
    return found


def _centred_ranks(values: np.ndarray) -> np.ndarray:
    ranks = pd.DataFrame(values).rank()
    return (ranks - ranks.mean()).fillna(0).to_numpy(copy=True)


def _p_of_less(a: np.ndarray, b: np.ndarray, n: int) -> float:
    """Give the one-sided p that two centred vectors over n samples correlate negatively."""
    r = np.clip(a @ b / max(np.linalg.norm(a) * np.linalg.norm(b), 1e-12), -0.9999, 0.9999)
    return float(stdtr(n - 2, r * np.sqrt((n - 2) / (1 - r * r))))
