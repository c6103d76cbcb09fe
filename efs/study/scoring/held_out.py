"""A model's outputs for samples that played no part in it, and the draws that judge them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from efs.core.network import answers
from efs.data.design import Design
from efs.methods.registry import COVARIATES_ALONE, RECOMMENDED
from efs.outcomes.base import Blocks, Scorer, counted_in
from efs.runtime.batches import batches
from efs.runtime.memo import Memo
from efs.study.fitting.fold import Fold
from efs.study.fitting.procedure import TOGETHER

# Wherever covariates are in a prediction, its figures are labelled by these names.
WITH_COVARIATES = "Panel with covariates"
WITHOUT_PANEL = "Covariates alone"

SIZE_PENALTY = 0.01  # for each doubling of the size
DRAWS = 1000
SELDOM = 0.01  # share of the draws, under which a size is passed over in calibration
FEWEST_COMPARED = 8  # subjects of the smallest class that have every table
SMALLEST_STRATUM = 6  # subjects; in fewer, a draw would too seldom leave one out


class Candidate(NamedTuple):
    table: str | None  # None unless there are several
    size: int


class Draws(NamedTuple):
    """The weights are draws × tested samples."""

    choosing: np.ndarray  # how often the sample's subject was drawn
    scoring: np.ndarray
    size: np.ndarray  # the place of the size that each draw chose


@dataclass(frozen=True, eq=False)
class HeldOut:
    """An entry is one test of one sample."""

    design: Design
    tests: list[np.ndarray]
    sizes: list[int]  # that the panel may have
    outputs: np.ndarray  # sizes × entries × outputs
    predicted: np.ndarray  # a row for each size, and a last one for any covariates alone
    seed: int
    blocks: Blocks | None = None  # of the design's samples
    external: bool = False  # nothing was chosen on these samples, so a draw is scored on itself
    offsets: np.ndarray | None = None  # entries × outputs: the covariates' part, where it varies
    tables: Sequence[str | None] = (None,)  # of several, the one that goes with each of the sizes
    compared: Blocks | None = None  # on which those are chosen, if not on `blocks`
    stored: int | None = None  # the place of the size that a finished study chose
    _memo: Memo = field(default_factory=Memo, init=False)

    @classmethod
    def of(
        cls,
        folds: list[Fold],
        design: Design,
        sizes: list[int],
        seed: int,
        blocks: Blocks | None = None,
        chosen: Candidate | None = None,
    ) -> Self:
        """Gather the folds' outputs for every size and table that the panel may have.

        Tables are compared on the same samples, and the best is scored on all who have it. A
        finished study says what it has `chosen`, which is then never chosen again.
        """
        candidates = candidates_of(folds, sizes)
        held = cls.among(folds, design, candidates, seed, blocks)
        if chosen in candidates:
            held = replace(held, stored=candidates.index(chosen))
        if not blocks or design.missing_tables is None:
            return held
        held = replace(held, compared=blocks.counting(comparable(design)))
        return replace(held, blocks=blocks.counting(having(design, held.table)))

    @classmethod
    def among(
        cls,
        folds: list[Fold],
        design: Design,
        candidates: list[Candidate],
        seed: int,
        blocks: Blocks | None,
    ) -> Self:
        outputs = np.array(
            [
                np.vstack([f.of_table(table).probabilities[d] for f in folds])
                for table, d in candidates
            ]
        )
        predicted = list(answers(outputs))
        if design.covariates:
            predicted.append(np.hstack([f.predictions[COVARIATES_ALONE][0] for f in folds]))
        offsets = [f.offset for f in folds if f.offset is not None]
        return cls(
            design,
            [fold.test for fold in folds],
            [each.size for each in candidates],
            outputs,
            np.array(predicted),
            seed,
            blocks,
            offsets=np.vstack(offsets) if offsets else None,
            tables=[each.table for each in candidates],
        )

    @classmethod
    def of_cohort(
        cls,
        design: Design,
        outputs: np.ndarray,
        predicted: np.ndarray,
        seed: int,
        offsets: np.ndarray | None = None,
    ) -> Self:
        """Gather the outputs of one model for one site or cohort."""
        tests = [np.arange(len(design))]
        return cls(design, tests, [1], outputs[None], predicted, seed, design.blocks, True, offsets)

    @cached_property
    def of_covariates(self) -> "HeldOut | None":
        """Give the outputs of the covariates alone, to be judged as the panel's are."""
        if (outputs := self.offsets) is None:
            return None
        if self.design.outcome.kind == "classes":
            outputs = expit(outputs) + 1e-9
            outputs /= outputs.sum(axis=1, keepdims=True)
        alone = outputs[None], answers(outputs)[None]
        return HeldOut(self.design, self.tests, [1], *alone, self.seed, self.blocks, self.external)

    def of_predictions(self, sizes: list[int], predicted: np.ndarray) -> "HeldOut":
        """Score other predictions, which are sizes × entries, on the same tests."""
        outputs = np.broadcast_to(self.outputs[0], (len(sizes), *self.outputs.shape[1:]))
        given = self.design, self.tests, sizes, outputs, predicted, self.seed, self.blocks
        return HeldOut(*given, tables=[None] * len(sizes))

    @cached_property
    def rows(self) -> np.ndarray:
        return np.concatenate(self.tests)

    @property
    def covariates(self) -> np.ndarray | None:
        """Give any covariates, as entries × columns."""
        return self.design.covariates.values[self.rows] if self.design.covariates else None

    @cached_property
    def tested(self) -> Design:
        return self.design.take(np.unique(self.rows))

    @cached_property
    def tested_blocks(self) -> Blocks:
        return (self.blocks or Blocks.single(len(self.design))).take(np.unique(self.rows))

    @cached_property
    def weights(self) -> np.ndarray:
        """Weigh the tested samples for a score. A block whose outcome does not vary weighs 0."""
        return counted_in(self.tested.outcome, self.tested_blocks)

    @cached_property
    def scored(self) -> Design:
        return self.tested.take(np.flatnonzero(self.weights))

    @property
    def chance(self) -> float:
        return self.tested.outcome.chance_in(self.tested_blocks)

    def effective_subjects(
        self, among: np.ndarray | bool = True, weights: np.ndarray | None = None
    ) -> float:
        """Count the subjects that a plain share would need to be as precise, by Kish's formula."""
        cells = self.tested.subjects * len(self.tested) + self.tested.outcome.strata
        totals = (
            pd.Series((self.weights if weights is None else weights) * among).groupby(cells).sum()
        )
        return float(totals.sum() ** 2 / max(np.square(totals).sum(), 1e-300))

    @cached_property
    def parts(self) -> list[np.ndarray]:
        """List the entries of each block that is scored."""
        sample = np.unique(self.rows, return_inverse=True)[1]
        codes = self.tested_blocks.codes
        return [np.flatnonzero(codes[sample] == k) for k in np.unique(codes[self.weights > 0])]

    @cached_property
    def scores(self) -> Scorer:
        return self.design.outcome.scorer(self.tests, self.predicted, self.blocks)

    @cached_property
    def _choosing(self) -> Scorer:
        if self.compared is None:
            return self.scores
        return self.design.outcome.scorer(self.tests, self.predicted, self.compared)

    def chosen(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Choose each draw's size and table. A further assay must earn as much as a doubling."""
        curves = self._choosing(weights)[:, : len(self.sizes)]
        further = max(len({*self.tables} - {TOGETHER}) - 1, 1)
        doublings = np.log2(self.sizes) + [further * (name == TOGETHER) for name in self.tables]
        return (curves - SIZE_PENALTY * doublings).round(9).argmax(axis=1)

    @cached_property
    def best(self) -> int:
        """The panel has the size at this place."""
        return int(self.chosen()[0]) if self.stored is None else self.stored

    @property
    def table(self) -> str | None:
        """Of several tables, the panel comes from this one."""
        return self.tables[self.best]

    def by_entry(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Spread the samples' weights over draws × entries, so that each sample counts once."""
        _, sample, times = np.unique(self.rows, return_inverse=True, return_counts=True)
        weights = np.ones((1, len(times))) if weights is None else weights
        return (weights * self.weights / times)[:, sample]

    @cached_property
    def left_out(self) -> dict[int, np.ndarray]:
        """Weigh the entries by how often they were left out of the draws that chose each size.

        The keys are the sizes' places. A mean by these weights is corrected for the choice.
        """
        best = self.best
        if len(self.sizes) == 1:
            return {best: self.by_entry()[0]}
        counts = np.zeros((len(self.sizes), len(self.tested)))
        for drawn in self.draws():
            np.add.at(counts, drawn.size, drawn.scoring)
        shares = counts.sum(axis=1) / max(counts.sum(), 1)
        kept = {best, *np.flatnonzero(shares >= SELDOM).tolist()}
        return {size: self.by_entry(counts[[size]])[0] for size in sorted(kept)}

    def by_sample(self, values: np.ndarray) -> np.ndarray:
        """Average the entries, which run along the first axis, for each tested sample."""
        means = pd.DataFrame(values.reshape(len(values), -1)).groupby(self.rows).mean()
        return means.to_numpy().reshape(-1, *values.shape[1:])

    def interval(self, draws: np.ndarray, *covered: float) -> tuple[float, float]:
        """Take the middle 95% of the draws, and widen it to hold the `covered` values.

        The draws take subjects to be independent, but each was in the others' training folds. So
        their variance is enlarged as by Nadeau and Bengio (2003).
        """
        share = len(self.rows) / len(self.tests) / len(self.design) * (len(self.tests) > 1)
        margin = (np.quantile(draws, [0.025, 0.975]) - draws.mean()) / np.sqrt(1 - share)
        low, high = np.clip(draws.mean() + margin, 0 if draws.min() >= 0 else None, 1).round(12)
        return float(min(low, *covered)), float(max(high, *covered))

    def draws(self) -> Iterator[Draws]:
        """Yield bootstrap draws, after Tsamardinos, Greasidou and Borboudakis (2018).

        Each draw of subjects makes the study's choices by the same rule, and is scored on the
        subjects that it left out.
        """
        subject, stratum = self.tested.subject_strata()
        if self.design.outcome.kind == "value" and (self.blocks or self.external):
            stratum = 0 * stratum
        if self.blocks:
            block = self.tested_blocks.codes[np.unique(subject, return_index=True)[1]]
            cell = np.unique(stratum * len(block) + block, return_inverse=True)[1]
            stratum = np.where(np.bincount(cell)[cell] < SMALLEST_STRATUM, -1 - stratum, cell)
        rng = np.random.default_rng(self.seed)
        for part in batches(DRAWS, len(subject)):
            drawn = _draw(stratum, part.stop - part.start, rng)[:, subject]
            chosen = self._memo.get(f"from {part.start}", (), partial(self.chosen, drawn))
            yield Draws(drawn, drawn if self.external else 1.0 * (drawn == 0), chosen)


def candidates_of(folds: list[Fold], sizes: list[int]) -> list[Candidate]:
    """List each table that every fold could use, at each size that it has the features for."""
    if not folds[0].tables:
        return [Candidate(None, size) for size in sizes]
    found = [
        Candidate(name, size)
        for name in folds[0].tables
        if all(name in fold.tables for fold in folds)
        for size in sizes
        if size <= max(len(fold.tables[name].rankings[RECOMMENDED]) for fold in folds)
    ]
    return found or [Candidate(TOGETHER, sizes[0])]


def comparable(design: Design) -> np.ndarray | None:
    """Mark the samples on which tables are compared: those that have all, if they are enough."""
    if design.missing_tables is None:
        return None
    complete = design.take(np.flatnonzero(design.missing_tables == 0))
    is_enough = complete.can_be_learned_from and complete.limiting_group[1] >= FEWEST_COMPARED
    return design.missing_tables == 0 if is_enough and not complete.is_confounded else None


def having(design: Design, table: str | None) -> np.ndarray | None:
    """Mark the samples that have the panel's only table. The others get no call."""
    return design.having([design.tables.index(table)]) if table else None


def _draw(stratum: np.ndarray, draws: int, rng: np.random.Generator) -> np.ndarray:
    """Draw subjects with replacement within strata, and give the counts as draws × subjects."""
    counts = np.ones((draws, len(stratum)))
    for members in (np.flatnonzero(stratum == k) for k in np.unique(stratum)):
        n = len(members)
        # A draw that leaves nobody out has nothing to be scored on.
        while n > 1 and (again := np.flatnonzero(counts[:, members].all(axis=1))).size:
            counts[np.ix_(again, members)] = rng.multinomial(n, np.full(n, 1 / n), len(again))
    return counts
