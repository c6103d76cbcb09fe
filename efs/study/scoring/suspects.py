"""Facts about the samples that go with the outcome, and that the panel's score follows.

The tests work on ranks or a category's indicators, within sites, and count each subject once.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr, stdtr

from efs.data.dataset import Dataset
from efs.data.facts.column import Fact
from efs.data.facts.covariates import MOST_LEVELS, Covariates
from efs.data.preparation.depth import MedianRatio
from efs.data.preparation.recipe import Recipe
from efs.data.vocabulary import AFTERWARDS, AGE, DESIGN, HANDLING, SEX
from efs.outcomes.base import Blocks
from efs.runtime.batches import batches
from efs.study.fitting.cohort import Cohort
from efs.study.fitting.panel import Panel
from efs.study.scoring.added import panel_scores
from efs.study.scoring.held_out import HeldOut

LEVEL = "level"  # this and the next stand where a fact has its heading
MISSING = "missing"
GOES_WITH_OUTCOME = 0.01
SCORE_FOLLOWS = 0.05  # one-sided
FEWEST_OUTSIDE = 20  # features outside the panel, from which a sample's level is taken
MOVED_ALIKE = 3 / 4  # share of those that loading moves in one direction, at least


@dataclass(frozen=True, eq=False)
class Suspect:
    name: str
    covariate: Covariates
    comes_first: bool  # the outcome cannot have caused it
    is_fact: bool = True  # and not worked out from the measurements
    p_value: float = 1  # that the panel's score follows it, among samples of one outcome
    fading: tuple[int, ...] = ()  # features that go undetected where the level is low

    @property
    def is_level(self) -> bool:
        return self.name == LEVEL and not self.is_fact


class Tests:
    """The two tests, for one study's held-out samples."""

    def __init__(self, held: HeldOut, is_paired: bool) -> None:
        design = held.tested
        self._held = held
        self._rows = np.unique(held.rows)
        self._first = np.unique(design.cells, return_index=True)[1]
        blocks = Blocks(design.subjects) if is_paired else held.tested_blocks
        self._blocks = blocks.take(self._first)
        self._known = np.empty((len(self._first), 0))
        if design.covariates:
            self._known = _basis(self._adjusted(design.covariates.values))
        self._outcome = self._adjusted(design.outcome.residuals.T)
        self._contrasts = _basis(self._outcome)
        self._freedom = len(self._first) - self._blocks.codes.max() - 1 - self._known.shape[1]

    def _adjusted(self, values: np.ndarray) -> np.ndarray:
        """Average replicates, and take out what the sites and the covariates account for."""
        means = pd.DataFrame(values.astype(float)).groupby(self._held.tested.cells).mean()
        return _without(self._known, np.nan_to_num(self._blocks.centred(means.to_numpy())))

    def ranked(self, values: np.ndarray) -> np.ndarray:
        """Rank each column of samples × columns, and adjust it."""
        return self._adjusted(pd.DataFrame(values[self._rows]).rank().to_numpy())

    def of_outcome(self, ranked: np.ndarray) -> float:
        """Give the p of Pillai's test that these columns go with the outcome."""
        basis = _basis(ranked)
        freedom = basis.shape[1] * self._contrasts.shape[1]
        chi_square = self._freedom * np.square(basis.T @ self._contrasts).sum()
        return float(chdtrc(freedom, chi_square)) if freedom else 1

    def of_score(self, ranked: np.ndarray) -> float | None:
        """Give the p that the score follows these columns, in the direction that would mislead.

        There is none if they do not vary among samples of one outcome.
        """
        misleading = self._outcome - _without(_basis(ranked), self._outcome)
        within = _without(self._outcome_in_full, misleading)
        freedom = self._freedom - self._outcome_in_full.shape[1] - 1
        if np.linalg.norm(within) < 1e-6 * np.linalg.norm(misleading) or freedom < 1:
            return None
        score = self._score
        r = (within * score).sum() / (np.linalg.norm(within) * np.linalg.norm(score) + 1e-12)
        return float(stdtr(freedom, -r * np.sqrt(freedom / max(1 - r**2, 1e-12))))

    def only_follows(self, marker: np.ndarray, fact: np.ndarray) -> bool:
        """Tell whether a marker follows a fact within an outcome, and shows nothing beyond it."""
        within = _basis(_without(self._outcome_in_full, fact))
        own = _basis(_without(self._outcome_in_full, marker))
        if not within.size or not own.size:
            return False
        p_value = chdtrc(within.shape[1], self._freedom * np.square(within.T @ own).sum())
        left, contrasts = (_basis(_without(_basis(fact), x)) for x in (marker, self._contrasts))
        beyond = chdtrc(contrasts.shape[1], self._freedom * np.square(left.T @ contrasts).sum())
        return bool(p_value < GOES_WITH_OUTCOME < beyond)

    def rise_with(self, values: np.ndarray, ranked: np.ndarray) -> np.ndarray:
        """Mark the columns of samples × columns that rise with this one, beyond chance."""
        own = self._adjusted(values[self._rows])
        lengths = np.linalg.norm(own, axis=0) * np.linalg.norm(ranked) + 1e-12
        return (
            ndtr(-np.sqrt(max(self._freedom, 0)) * (ranked[:, 0] @ own) / lengths) < SCORE_FOLLOWS
        )

    def share_moved_alike(self, ranked: np.ndarray, X: np.ndarray) -> float:
        """Give the share of X's columns that go with the outcome as this one column does."""
        shift = self._contrasts @ (self._contrasts.T @ ranked[:, 0])
        weights = np.zeros(len(X), np.float32)
        weights[self._rows[self._first]] = shift
        return float(np.mean(weights @ X > 0))

    @cached_property
    def _outcome_in_full(self) -> np.ndarray:
        outcome = self._held.tested.outcome
        if outcome.kind == "classes":
            return self._contrasts
        numbers = np.column_stack([outcome.numbers, outcome.residuals.T])
        return _basis(self._adjusted(np.hstack([numbers, pd.DataFrame(numbers).rank()])))

    @cached_property
    def _score(self) -> np.ndarray:
        held = self._held
        scores = panel_scores(held)[held.best, :, : self._outcome.shape[1]]
        return _without(self._outcome_in_full, self._adjusted(scores))


def _basis(columns: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(columns, axis=0)
    columns = columns[:, lengths > 1e-6] / lengths[lengths > 1e-6]
    if columns.shape[1] < 2:
        return columns
    basis, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return basis[:, sizes > 1e-4]


def _without(basis: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return columns - basis @ (basis.T @ columns)


def can_be_tried(dataset: Dataset, name: str) -> bool:
    return name in (LEVEL, MISSING) or dataset.facts.find(name) is not None


def suspects_of(dataset: Dataset, cohort: Cohort, panel: Panel, tests: Tests) -> list[Suspect]:
    """List what passes both tests, with the one that the score follows most closely first."""
    tried = [*_facts(dataset, cohort.rows), *_of_the_measurements(cohort, panel, tests)]
    if not tried:
        return []
    ends = np.cumsum([each.covariate.values.shape[1] for each in tried])
    ranked = np.hsplit(
        tests.ranked(np.hstack([each.covariate.values for each in tried])), ends[:-1]
    )
    found = []
    for each, columns in zip(tried, ranked, strict=True):
        if tests.of_outcome(columns) >= GOES_WITH_OUTCOME:
            continue
        # A shift of every feature alike need not vary from sample to sample.
        p_value = 0 if each.is_level else tests.of_score(columns)
        if p_value is None:  # it is the outcome by another name, unless it came first
            p_value = 0 if each.comes_first else 1
        if p_value < SCORE_FOLLOWS:
            found.append(replace(each, p_value=p_value))
    return sorted(found, key=lambda each: each.p_value)


def searched(dataset: Dataset, cohort: Cohort, panel: Panel) -> tuple[list[str], list[str]]:
    """Name the facts that `suspects_of` tests, and what it works out from the measurements."""
    derived = set()
    for recipe, _, gaps in _outside_the_panel(cohort, panel):
        derived |= {MISSING} if np.ptp(gaps) else set()
        derived |= {LEVEL} if recipe.keeps_level or _normalisation(panel, recipe) else set()
    return [each.name for each in _facts(dataset, cohort.rows)], sorted(derived, reverse=True)


def telling_gaps(cohort: Cohort, panel: Panel, tests: Tests) -> list[int]:
    """Find the panel's features whose being missing passes both tests."""
    gaps = np.isnan(cohort.values[np.ix_(cohort.rows, panel.features)])
    some = np.flatnonzero(gaps.any(axis=0))
    if not len(some):
        return []
    return [
        int(panel.features[at])
        for at, column in zip(some, tests.ranked(gaps[:, some]).T[:, :, None], strict=True)
        if tests.of_outcome(column) < GOES_WITH_OUTCOME / len(some)
        and (tests.of_score(column) or 0) < SCORE_FOLLOWS
    ]


def followers_of(suspect: Suspect, panel: Panel, tests: Tests) -> list[int]:
    """Find the markers that are in the panel only as stand-ins for the suspect."""
    fact = tests.ranked(suspect.covariate.values)
    markers = tests.ranked(panel.values[:, : panel.size]).T[:, :, None]
    return [
        int(feature)
        for feature, marker in zip(panel.features, markers, strict=True)
        if tests.only_follows(marker, fact)
    ]


def _facts(dataset: Dataset, rows: np.ndarray) -> Iterator[Suspect]:
    facts = dataset.facts
    # Ages at entry and exit give a duration, and do not make age the outcome.
    start = facts.find(dataset.options_used.start)
    asked = [] if start else [fact.heading for fact in facts.having("outcome")]
    for heading, fact in facts.items():
        role = facts.role_of(heading)
        is_free = role in ("note", "quality") or (role == "outcome" and fact is start)
        if not is_free or len(fact.levels) < 2:
            continue
        if fact.kind in ("number", "date"):
            values = fact.days if fact.kind == "date" else fact.numbers
            covariate = Covariates({heading: []}, values[rows, None])
        elif fact.kind == "category" and len(fact.levels) <= MOST_LEVELS:
            covariate = Covariates.coded({heading: fact}, {heading: fact.levels}).take(rows)
        else:
            continue
        yield Suspect(heading, covariate, role == "quality" or _comes_first(fact, asked))


def _comes_first(fact: Fact, outcome_headings: list[str]) -> bool:
    """Know age, sex and handling by their headings, and an order or a date by its values.

    A batch is no such fact: it has a role, unless the user said that it is biology.
    """
    heading = fact.heading
    if heading in AFTERWARDS:
        return False
    for kind in (AGE, SEX):
        if heading in kind:
            return not any(asked in kind for asked in outcome_headings)
    if fact.kind == "date":  # the date of something that befell only some is a consequence
        return bool(fact.given.mean() > 0.8)
    return heading in HANDLING or heading in DESIGN or _is_an_order(fact)


def _is_an_order(fact: Fact) -> bool:
    numbers = fact.numbers[~np.isnan(fact.numbers)]
    count = len(numbers)
    if count < 2 or (numbers % 1).any():
        return False
    return bool(len(np.unique(numbers)) > 0.9 * count and np.ptp(numbers) < 2 * count)


def _of_the_measurements(cohort: Cohort, panel: Panel, tests: Tests) -> Iterator[Suspect]:
    """Yield each sample's share of missing values, and any overall level that the panel could see.

    Both are taken from outside the panel, or the markers would explain themselves.
    """
    for recipe, outside, gaps in _outside_the_panel(cohort, panel):
        yield _derived(MISSING, gaps)
        level = _level(cohort, panel, recipe, outside, tests)
        if level is None or tests.of_outcome(tests.ranked(level)) >= GOES_WITH_OUTCOME:
            continue
        fading = _fading(cohort, recipe, level, tests)
        # Normalising cannot bring back what a scant sample left under the limit of detection.
        if recipe.keeps_level or np.isin(panel.features, fading).any():
            yield replace(_derived(LEVEL, level), fading=fading)


def _level(
    cohort: Cohort, panel: Panel, recipe: Recipe, outside: np.ndarray, tests: Tests
) -> np.ndarray | None:
    """Give each sample's overall level in one table, as a column, if the table has one."""
    if not recipe.keeps_level:
        depth = _normalisation(panel, recipe)
        return depth.levels(cohort.values)[cohort.rows, None] if depth else None
    whole = _whole(cohort)
    preparation = whole.preparation_of(whole.everyone)
    preparation = preparation.take(np.flatnonzero(np.isin(preparation.columns, outside)))
    X = whole.matrix(preparation, whole.everyone)
    level = X.sum(axis=1, keepdims=True)
    is_shared = X.size and tests.share_moved_alike(tests.ranked(level), X) >= MOVED_ALIKE
    return level if is_shared else None


def _normalisation(panel: Panel, recipe: Recipe) -> MedianRatio | None:
    """Give what divides out this table's loading. The zeros of counts have rules of their own."""
    for block, _ in panel.model.preparation.parts():
        if block.recipe.span == recipe.span and isinstance(block.depth, MedianRatio):
            return None if recipe.kind == "counts" else block.depth
    return None


def _fading(cohort: Cohort, recipe: Recipe, level: np.ndarray, tests: Tests) -> tuple[int, ...]:
    """Find the table's features that are missing, or 0 before a log, where the level is low."""
    columns = cohort.columns[recipe.holds(cohort.columns)]
    scant = -recipe.direction * tests.ranked(level)
    found: list[int] = []
    for part in batches(len(columns), 8 * len(level)):
        values = cohort.values[np.ix_(cohort.rows, columns[part])]
        gaps = np.isnan(values) | ((values == 0) & (recipe.kind == "log"))
        some = gaps.any(axis=0)
        found += columns[part][some][tests.rise_with(gaps[:, some], scant)].tolist()
    return tuple(found)


def _whole(cohort: Cohort) -> Cohort:
    return cohort.origin if cohort.origin and not cohort.differences else cohort


def _outside_the_panel(
    cohort: Cohort, panel: Panel
) -> Iterator[tuple[Recipe, np.ndarray, np.ndarray]]:
    """Yield each wide table's recipe, its other features, and each sample's share of gaps there."""
    every = _whole(cohort).columns
    for table in cohort.tables_of(panel.features):
        recipe = cohort.recipes[table]
        columns = every[recipe.holds(every)]
        if len(columns) <= FEWEST_OUTSIDE:
            continue
        markers = panel.features[recipe.holds(panel.features)][: len(columns) - FEWEST_OUTSIDE]
        outside = np.setdiff1d(columns, markers)
        gaps = np.zeros((len(cohort.rows), 1))
        for part in batches(len(gaps), cohort.values.shape[1]):
            gaps[part, 0] = np.isnan(cohort.values[cohort.rows[part]])[:, outside].mean(axis=1)
        yield recipe, outside, gaps


def _derived(name: str, values: np.ndarray) -> Suspect:
    return Suspect(name, Covariates({name: []}, values), comes_first=True, is_fact=False)
