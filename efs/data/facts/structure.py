"""Subjects and sites under any heading: groups whose samples are more alike than chance.

That shows structure, and not its role. Stage and genotype would pass too, and they are biology.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from efs.data.facts.column import Fact
from efs.data.facts.sites import cross_table, is_confounded, sites_of
from efs.data.facts.status import is_status
from efs.data.facts.subjects import subject_numbers
from efs.data.options import NeedsChoice, ReadOptions
from efs.data.vocabulary import (
    CASE,
    CLASS_LIKE,
    CLINICAL,
    DESCRIPTION,
    DESIGN,
    SAMPLE_FACT,
    SAMPLE_TYPE,
    Meaning,
    Mention,
)
from efs.outcomes import Outcome
from efs.wording import listed, quoted

MOST_ROWS = 2000
MOST_COLUMNS = 1000
COMPONENTS = 10
SHUFFLES = 499
SEVERAL = 3  # groups within a class
FEWEST_SUBJECTS = 6
MOST_ASKED = 30  # columns without a role: among more, some biology always parts the samples
_CLUSTER = Mention(r"cluster|subtyp")
_NO_STRUCTURE = Meaning.any_of(CLASS_LIKE, DESCRIPTION, DESIGN, SAMPLE_FACT, SAMPLE_TYPE)


@dataclass(frozen=True, eq=False)
class Structure:
    values: np.ndarray
    samples: Sequence[str]
    outcome: Outcome

    def subject_among(self, free: Mapping[str, Fact]) -> str | None:
        """To keep such groups together can only make a score more cautious, so nobody is asked."""
        found = [
            fact
            for fact in self._groupings(free)
            if self._fewest_within(fact) >= FEWEST_SUBJECTS
            or (
                (self._fewest_within(fact) >= SEVERAL or self._is_of_pairs(fact))
                and self._are_alike(fact, 0.02)
            )
        ]
        return min(found, key=lambda fact: len(fact.levels)).heading if found else None

    def ask(self, free: Mapping[str, Fact], options: ReadOptions, has_subjects: bool) -> None:
        """Raise the first question, unless the sheet is so wide that the audit warns instead."""
        if len(free) <= MOST_ASKED:
            for question in self.questions(free, options, has_subjects).values():
                raise question

    def questions(
        self, free: Mapping[str, Fact], options: ReadOptions, has_subjects: bool
    ) -> dict[str, NeedsChoice]:
        """Find the columns that go with the outcome, and may be subjects, sites or biology."""
        found = {}
        for fact in self._groupings(free):
            nested = self._fewest_within(fact) > 0
            if nested and not has_subjects and options.group is None and options.site is None:
                if self._are_alike(fact, 0.002):
                    found[fact.heading] = _question(fact, options, "lie within the classes", True)
            elif not nested and options.site is None:
                counts = cross_table(sites_of(fact), self.outcome.categories.y)
                if is_confounded(counts) and self._are_alike(fact, 0.002):
                    how = "are confounded with the outcome"
                    found[fact.heading] = _question(fact, options, how, False)
        return found

    def _groupings(self, free: Mapping[str, Fact]) -> Iterator[Fact]:
        for heading, fact in free.items():
            if heading in _NO_STRUCTURE or heading in CLINICAL or is_status(fact):
                continue
            if any(level in CASE or level in _CLUSTER for level in fact.levels if len(level) > 3):
                continue
            count = len(fact.levels)
            is_the_outcome = count == self._n_states and self._fewest_within(fact)
            repeats = 1 < count <= fact.given.sum() * 2 / 3 and fact.given.mean() > 0.5
            if repeats and not fact.is_measured and not is_the_outcome:
                yield fact

    @cached_property
    def _states(self) -> np.ndarray:
        return np.unique(self.outcome.numbers, axis=0, return_inverse=True)[1].ravel()

    @property
    def _n_states(self) -> int:
        return self._states.max() + 1 if self.outcome.kind == "classes" else 0

    def _fewest_within(self, fact: Fact) -> int:
        """The least number of groups in a class; 0 unless each group has just one outcome."""
        given = fact.given
        pairs = set(zip(fact.codes[given], self._states[given], strict=True))
        if len(pairs) > len(fact.levels):
            return 0
        if self.outcome.kind != "classes":
            return len(pairs) // 2
        return min(Counter(state for _, state in pairs).values())

    def _is_of_pairs(self, fact: Fact) -> bool:
        """Many small groups, such as a tumour and its normal tissue."""
        sizes = Counter(fact.codes[fact.given])
        small = max(sizes.values()) <= 2 * max(self.outcome.n_outputs, 2)
        return small and len(sizes) >= FEWEST_SUBJECTS and fact.kind != "date"

    @cached_property
    def _components(self) -> tuple[np.ndarray, np.ndarray]:
        """Some rows, and their leading components once the outcome's part is out."""
        rows = np.argsort(self.samples)[:: len(self.samples) // MOST_ROWS + 1]
        totals = np.nansum(self.values[rows[:: len(rows) // 50 + 1]], axis=0, dtype=float)
        columns = np.argsort(-totals, kind="stable")[: 10 * MOST_COLUMNS]
        columns = columns[:: len(columns) // MOST_COLUMNS + 1]
        ranks = pd.DataFrame(self.values[np.ix_(rows, columns)]).rank(pct=True)
        means = ranks.groupby(self.outcome.categories.y[rows]).transform("mean")
        left, singular, _ = np.linalg.svd((ranks - means).fillna(0), full_matrices=False)
        return rows, (left * singular)[:, :COMPONENTS]

    def _are_alike(self, fact: Fact, level: float) -> bool:
        """By shuffling the groups within classes."""
        rows, scores = self._components
        groups = subject_numbers(fact)[rows]
        strata = self.outcome.categories.y[rows]
        sizes = np.maximum(np.bincount(groups), 1)

        def between(groups: np.ndarray) -> float:
            return sum((np.bincount(groups, score) ** 2 / sizes).sum() for score in scores.T)

        rng = np.random.default_rng(0)
        seen = between(groups)
        by_class = np.argsort(strata, kind="stable")
        as_alike = 0
        for _ in range(SHUFFLES):
            shuffled = np.empty_like(groups)
            shuffled[by_class] = groups[np.lexsort((rng.random(len(rows)), strata))]
            as_alike += between(shuffled) >= seen * (1 - 1e-9)
            if (as_alike + 1) / (SHUFFLES + 1) > level:
                return False
        return True


def _question(fact: Fact, options: ReadOptions, how: str, may_be_subjects: bool) -> NeedsChoice:
    heading = fact.heading
    choices: dict[str, dict[str, Any]] = {"Sites or batches": {"site": heading}}
    usage = f'--site "{heading}" for sites or batches, or --no-site for biology'
    if may_be_subjects:
        choices["Subjects, such as patients or animals"] = {"group": heading}
        usage = f'--group "{heading}" for subjects, {usage}'
    choices["Biology, such as subtypes"] = {"ignore": (*options.ignore, heading)}
    question = (
        f"The groups of {quoted(heading)} ({listed(fact.levels, 4)}) {how}, and their samples are "
        "more alike than chance. A panel could learn the groups instead. Say what they are"
    )
    return NeedsChoice(question, "site", choices, usage)
