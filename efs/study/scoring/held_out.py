"""A model's outputs for samples that played no part in it, and the draws that judge them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from efs.core.network import answers
from efs.data.design import Design
from efs.methods.registry import BASELINE
from efs.outcomes import Outcome
from efs.outcomes.base import Scorer
from efs.runtime.batches import batches
from efs.study.fitting.fold import Fold

SIZE_PENALTY = 0.01  # for each doubling of the size
DRAWS = 1000


class Draws(NamedTuple):
    """The weights are draws × tested samples."""

    choosing: np.ndarray  # how often the sample's subject was drawn
    scoring: np.ndarray
    size: np.ndarray  # the place of the size that each draw chose


def scorer(
    outcome: Outcome, tests: list[np.ndarray], predictions: np.ndarray, by_site: bool = False
) -> Scorer:
    """Sites are scored one by one and averaged: pooled, their class mix would pass for skill."""
    if not by_site:
        return outcome.scorer(tests, predictions)
    tested = np.unique(np.concatenate(tests))
    parts = []
    for place in scorable_sites(outcome, tests):
        test = tests[place]
        entries = entries_of(tests, place)
        own = outcome.take(test).scorer([np.arange(len(test))], predictions[:, entries])
        parts.append((own, np.searchsorted(tested, test)))

    def scores(weights: np.ndarray | None = None) -> np.ndarray:
        each = [own(None if weights is None else weights[:, at]) for own, at in parts]
        return np.mean(each, axis=0).round(12)

    return scores


def scorable_sites(outcome: Outcome, tests: list[np.ndarray]) -> list[int]:
    """The sites in whose score skill can show; or, if there is none, all."""
    places = range(len(tests))
    return [place for place in places if outcome.take(tests[place]).varies] or list(places)


def entries_of(tests: list[np.ndarray], place: int) -> np.ndarray:
    return sum(map(len, tests[:place])) + np.arange(len(tests[place]))


@dataclass(frozen=True, eq=False)
class HeldOut:
    """An entry is one test of one sample."""

    design: Design
    tests: list[np.ndarray]
    sizes: list[int]  # that the panel may have
    outputs: np.ndarray  # sizes × entries × outputs
    predicted: np.ndarray  # a row for each size, and a last one for any covariates alone
    seed: int
    by_site: bool = False
    external: bool = False  # nothing was chosen on these samples, so a draw is scored on itself

    @classmethod
    def of(
        cls, folds: list[Fold], design: Design, sizes: list[int], seed: int, by_site: bool = False
    ) -> Self:
        outputs = np.array([np.vstack([f.probabilities[d] for f in folds]) for d in sizes])
        covariates_only = (
            [np.hstack([f.predictions[BASELINE][0] for f in folds])] if design.covariates else []
        )
        predicted = np.array([*answers(outputs), *covariates_only])
        return cls(design, [f.test for f in folds], sizes, outputs, predicted, seed, by_site)

    @classmethod
    def of_cohort(
        cls, design: Design, outputs: np.ndarray, predicted: np.ndarray, seed: int
    ) -> Self:
        """One site or cohort, with one model."""
        tests = [np.arange(len(design))]
        return cls(design, tests, [1], outputs[None], predicted, seed, by_site=True, external=True)

    @cached_property
    def rows(self) -> np.ndarray:
        return np.concatenate(self.tests)

    @cached_property
    def tested(self) -> Design:
        return self.design.take(np.unique(self.rows))

    @cached_property
    def parts(self) -> list[np.ndarray]:
        """The entries that are scored together."""
        if not self.by_site:
            return [np.arange(len(self.rows))]
        return [entries_of(self.tests, k) for k in scorable_sites(self.design.outcome, self.tests)]

    @cached_property
    def designs(self) -> list[Design]:
        """Of each part."""
        return [self.design.take(np.unique(self.rows[part])) for part in self.parts]

    @cached_property
    def scores(self) -> Scorer:
        return scorer(self.design.outcome, self.tests, self.predicted, self.by_site)

    def chosen(self, weights: np.ndarray | None = None) -> np.ndarray:
        curves = self.scores(weights)[:, : len(self.sizes)]
        return (curves - SIZE_PENALTY * np.log2(self.sizes)).round(9).argmax(axis=1)

    def by_entry(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Draws × entries, so that a sample counts once however often it was tested."""
        _, sample, times = np.unique(self.rows, return_inverse=True, return_counts=True)
        return (np.ones((1, len(times))) if weights is None else weights)[:, sample] / times[sample]

    def interval(self, draws: np.ndarray, *covered: float) -> tuple[float, float]:
        """The middle 95% of the draws, widened to hold these values.

        The draws take subjects to be independent, but each was in the others' training folds. So
        their variance is enlarged as by Nadeau and Bengio (2003).
        """
        share = len(self.rows) / len(self.tests) / len(self.design) * (len(self.tests) > 1)
        reach = (np.quantile(draws, [0.025, 0.975]) - draws.mean()) / np.sqrt(1 - share)
        low, high = np.clip(draws.mean() + reach, 0 if draws.min() >= 0 else None, 1).round(12)
        return float(min(low, *covered)), float(max(high, *covered))

    def draws(self) -> Iterator[Draws]:
        """After Tsamardinos, Greasidou and Borboudakis (2018).

        Each draw of subjects makes the study's choices by the same rule, and is scored on the
        subjects that it left out.
        """
        subject, stratum = self.tested.subject_strata()
        if self.by_site:
            site = np.repeat(np.arange(len(self.tests)), [len(test) for test in self.tests])
            site = site[np.argsort(self.rows)][np.unique(subject, return_index=True)[1]]
            stratum = site + len(self.tests) * stratum * (self.design.outcome.kind != "value")
        rng = np.random.default_rng(self.seed)
        for part in batches(DRAWS, len(subject)):
            drawn = _draw(stratum, part.stop - part.start, rng)[:, subject]
            yield Draws(drawn, drawn if self.external else 1.0 * (drawn == 0), self.chosen(drawn))


def _draw(stratum: np.ndarray, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Draws × subjects: how often each was drawn, with replacement within strata."""
    counts = np.ones((draws, len(stratum)))
    for members in (np.flatnonzero(stratum == k) for k in np.unique(stratum)):
        n = len(members)
        # A draw that leaves nobody out has nothing to be scored on.
        while n > 1 and (again := np.flatnonzero(counts[:, members].all(axis=1))).size:
            counts[np.ix_(again, members)] = rng.multinomial(n, np.full(n, 1 / n), len(again))
    return counts
