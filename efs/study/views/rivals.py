"""Whether a rival does what the panel does not."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from efs.errors import Finding
from efs.study.results import Results
from efs.study.scoring.evaluation import SIGNIFICANCE, evaluate
from efs.study.scoring.words import p_in_words
from efs.wording import counted


class _Win(NamedTuple):
    score: float
    size: int
    method: str

    def in_words(self, study: Results) -> str:
        return f"{study.design.outcome.shown(self.score)} from {counted(self.size, 'feature')}"


def rival_findings(study: Results) -> Iterator[Finding]:
    """Name the best rival that clearly wins. Each test allows for there being several rivals."""
    if not study.explained_by and (text := _beats_chance(study) or _beats_the_panel(study)):
        yield Finding("rival-wins", text)
    folds = study.comparison.folds
    if collapsed := sum(fold.collapsed for fold in folds):
        yield Finding(
            "collapsed",
            f"Every gate of the paper's network closed in {collapsed} of {len(folds)} folds, so "
            "its curve understates it. Try a smaller Sparsity λ1. The panel is not affected.",
        )


def _beats_the_panel(study: Results) -> str:
    tests = study.comparison.rival_tests(study.evaluation)
    wins = [t for t in tests if t.difference < 0 and t.p_value < SIGNIFICANCE / len(tests)]
    if not wins or not study.evaluation.signal:
        return ""
    best = max(wins, key=lambda test: test.accuracy)
    return (
        f"{study.comparison.names[best.rival]} does clearly better with as many features: it "
        f"scores {study.design.outcome.shown(best.accuracy)} ({p_in_words(best.p_value)})."
    )


def _beats_chance(study: Results) -> str:
    """Where there is no signal, look for one at any size that was ruled out, and in the rivals."""
    found = study.evaluation
    if found.signal or found.rule != "interval" or study.design.covariates:
        return ""
    own, *rivals = study.comparison.methods
    if study.settings.size and (won := _best(study, [own], study.comparison.sizes)):
        return (
            f"But another size does beat chance, with {won.in_words(study)}, so leave the size "
            "unset, and the study will choose it."
        )
    if rivals and (won := _best(study, rivals, list(found.candidates))):
        return (
            f"But {study.comparison.names[won.method]} does beat chance, with "
            f"{won.in_words(study)}, so these data hold a signal that the panel misses."
        )
    return ""


def _best(study: Results, methods: list[str], sizes: list[int]) -> _Win | None:
    """Find the best method that beats chance. Each pays for its own size."""
    comparison = study.comparison
    at = [comparison.sizes.index(size) for size in sizes]
    widening = ndtri(SIGNIFICANCE / 2 / len(methods)) / ndtri(SIGNIFICANCE / 2)
    wins = []
    for method in methods:
        predicted = np.hstack([fold.predictions[method][at] for fold in comparison.folds])
        own = evaluate(study.held_out.of_predictions(sizes, predicted))
        if own.estimate - widening * (own.estimate - own.interval[0]) > own.chance:
            wins.append(_Win(own.estimate, own.sizes[0], method))
    return max(wins, default=None)
