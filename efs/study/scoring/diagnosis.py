"""A diagnostic test's figures, for two classes."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from efs.core.network import answers
from efs.data.vocabulary import CASE, CONTROL
from efs.errors import InputError
from efs.outcomes import Classes, Outcome
from efs.outcomes.survival import concordant_pairs
from efs.study.scoring.evaluation import wilson_interval
from efs.study.scoring.held_out import HeldOut
from efs.study.settings import Settings
from efs.wording import listed, quoted

Share = Annotated[float, Meta(ge=0, le=1)]


class Estimate(NamedTuple):
    value: Share
    low: Share  # these two are its 95% interval
    high: Share


@dataclass(frozen=True)
class Diagnosis:
    positive: str
    auc: Estimate
    sensitivity: Estimate
    specificity: Estimate
    # On the positive class's probability with both classes equally common; None for even odds.
    threshold: Share | None = None
    covariates_auc: Estimate | None = None  # of any covariates alone

    def threshold_at(self, prevalence: float | None) -> float:
        """Give the probability above which a sample is called positive, at this prevalence."""
        cut = 0.5 if self.threshold is None else self.threshold
        share = prevalence or 0.5
        return cut * share / (cut * share + (1 - cut) * (1 - share))

    def predictive_values(self, prevalence: float) -> tuple[Estimate, Estimate]:
        """Give the positive and the negative predictive value at this prevalence.

        Their intervals take the ends of sensitivity and specificity at once, and so are wide.
        """
        found = np.array(self.sensitivity)
        cleared = np.array(self.specificity)
        right = np.array([prevalence * found, (1 - prevalence) * cleared])
        wrong = np.array([(1 - prevalence) * (1 - cleared), prevalence * (1 - found)])
        positive, negative = (right / np.maximum(right + wrong, 1e-12)).tolist()
        return Estimate(*positive), Estimate(*negative)


def class_shares(outcome: Outcome) -> dict[str, float]:
    if not isinstance(outcome, Classes):
        return {}
    return {name: float(np.mean(outcome.y == k)) for k, name in enumerate(outcome.names)}


def at_prevalence(
    outputs: np.ndarray, outcome: Outcome, test: Diagnosis | None, prevalence: float | None
) -> np.ndarray:
    """Move probabilities that take two classes to be equally common to any prevalence."""
    if not test or not prevalence:
        return outputs
    is_positive = np.array(outcome.categories.names) == test.positive
    return _weighted(outputs, np.where(is_positive, prevalence, 1 - prevalence))


def as_given(
    outputs: np.ndarray,
    outcome: Outcome,
    test: Diagnosis | None,
    prevalence: float | None,
    shares: dict[str, float],
) -> np.ndarray:
    """Give two classes' probabilities at the prevalence, and those of more at any `shares`."""
    if len(shares) > 2:
        return _weighted(outputs, np.array([shares[name] for name in outcome.categories.names]))
    return at_prevalence(outputs, outcome, test, prevalence)


def _weighted(outputs: np.ndarray, shares: np.ndarray) -> np.ndarray:
    weighted = outputs * shares
    return weighted / weighted.sum(axis=-1, keepdims=True)


def positive_class(outcome: Outcome, settings: Settings) -> str | None:
    """Choose the positive one of two classes: the user's, the cases by their name, or the rarer."""
    if not isinstance(outcome, Classes) or outcome.n_outputs != 2:
        if asked := [name for name, value in settings.test.items() if value and name != "horizon"]:
            raise InputError(f"A diagnostic test needs two classes, so leave out the {asked[0]}.")
        return None
    if settings.positive is not None and settings.positive not in outcome.names:
        choices = listed(outcome.names, last="or")
        raise InputError(
            f"There is no class {quoted(settings.positive)}: use {choices}.", "positive"
        )

    def likeness(name: str) -> tuple[bool, bool, int, str]:
        size = np.sum(outcome.labels == name)
        is_control = name in CONTROL or name.endswith(("-", "−"))
        return not is_control, name in CASE or name.endswith("+"), -size, name

    return settings.positive or max(outcome.names, key=likeness)


def diagnose(
    held: HeldOut,
    positive: str,
    settings: Settings,
    estimate: float,
    threshold: float | None = None,
) -> Diagnosis:
    """Estimate the AUC, sensitivity and specificity, with their intervals.

    Each draw chooses the size and any threshold afresh, unless the threshold is given. Without a
    threshold, sensitivity and specificity average to the `estimate` of balanced accuracy.
    """
    k = held.design.outcome.categories.names.index(positive)
    is_case = held.design.outcome.categories.y[held.rows] == k
    chooses = not held.external and bool(settings.specificity or settings.sensitivity)
    cases, controls = (
        held.effective_subjects(held.tested.outcome.categories.y == j) for j in (k, 1 - k)
    )
    whole = held.by_entry()

    def figures(size: int, choosing: np.ndarray, scoring: np.ndarray) -> np.ndarray:
        scores = held.outputs[size, :, k]
        cuts = np.full(len(choosing), 0.5 if threshold is None else threshold)
        if chooses and settings.specificity:
            cuts = _cuts(scores, is_case, choosing, settings.specificity * (1 + 1 / controls))
        elif chooses and settings.sensitivity:
            cuts = -_cuts(-scores, ~is_case, choosing, settings.sensitivity * (1 + 1 / cases))
        scoring = scoring.copy()
        right = (scores > cuts[:, None]) == is_case
        recalls = []
        for side in (is_case, ~is_case):  # a class that has no weight counts whole
            scoring[:, side] += ~scoring[:, side].any(axis=1, keepdims=True) * whole[:, side]
            recalls.append(np.average(right[:, side], axis=1, weights=scoring[:, side]))
        counts = np.zeros((2, len(scoring)))
        for p in held.parts:
            own = concordant_pairs(1.0 * ~is_case[p], is_case[p], scores[p], scoring[:, p].T)
            counts += own / whole[0, p].sum()
        ordered, pairs = counts
        return np.vstack([(ordered + 0.5e-15) / (pairs + 1e-15), *recalls, cuts])

    *seen, cut = figures(held.best, whole, whole)[:, 0]
    draws = np.hstack(
        [
            figures(size, held.by_entry(choosing[at]), held.by_entry(scoring[at]))[:3]
            for choosing, scoring, sizes in held.draws()
            for size in np.unique(sizes)
            for at in [sizes == size]
        ]
    )
    corrected = np.minimum(seen, draws.mean(axis=1))
    if len(held.sizes) == 1:
        corrected[0] = seen[0]
    if not chooses:
        corrected[1:] = np.clip(np.array(seen[1:]) + estimate - np.mean(seen[1:]), 0, 1)
    # An AUC is at least as precise as a share of all the subjects.
    counts = 4 / (1 / cases + 1 / controls), cases, controls
    auc, sensitivity, specificity = (
        Estimate(value, *held.interval(drawn, *wilson_interval(value, count)))
        for value, drawn, count in zip(
            corrected.round(12).tolist(), draws.round(12), counts, strict=True
        )
    )
    cut = float(np.clip(cut, 1e-12, 1 - 1e-12))
    alone = None
    if held.of_covariates:
        alone = diagnose(held.of_covariates, positive, Settings(), estimate).auc
    return Diagnosis(positive, auc, sensitivity, specificity, cut if chooses else threshold, alone)


def _cuts(scores: np.ndarray, is_case: np.ndarray, weights: np.ndarray, share: float) -> np.ndarray:
    """Set each draw's threshold above that share of the controls, halfway to the next case."""
    order = np.argsort(scores)
    scores = scores[order]
    is_case = is_case[order]
    weights = weights[:, order]
    below = np.cumsum(weights * ~is_case, axis=1)
    low = scores[(below >= (min(share, 1) - 1e-9) * below[:, -1:]).argmax(axis=1)]
    later = is_case & (weights > 0) & (scores > low[:, None])
    return np.where(later.any(axis=1), (low + scores[later.argmax(axis=1)]) / 2, low + 1e-12)


def calls(outputs: np.ndarray, outcome: Outcome, test: Diagnosis | None) -> np.ndarray:
    """Turn the model's outputs into answers, by the study's threshold if it has one."""
    if test is None or test.threshold is None:
        return answers(outputs)
    k = outcome.categories.names.index(test.positive)
    return np.where(outputs[:, k] > test.threshold, k, 1 - k)
