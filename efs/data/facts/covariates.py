"""Clinical facts that are always in the model, as numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from efs.data.facts.column import ALLELES, Fact
from efs.data.facts.dates import months_in_words
from efs.errors import InputError
from efs.outcomes.base import quartiles_in_words
from efs.wording import quoted

MOST_LEVELS = 20
Levels = dict[str, list[str]]  # of each covariate; none for a number


@dataclass(frozen=True, eq=False)
class Covariates:
    levels: Levels
    values: np.ndarray  # a column for each number, and one of 0 and 1 for each level; NaN for a gap

    @classmethod
    def of(cls, facts: Iterable[Fact]) -> Self:
        by_name = {fact.heading: fact for fact in sorted(facts, key=lambda fact: fact.heading)}
        return cls.coded(by_name, {name: _levels(fact) for name, fact in by_name.items()})

    @classmethod
    def coded(cls, facts: Mapping[str, Fact], levels: Levels) -> Self:
        """A category that is not among these `levels` is a gap."""
        blocks = []
        for name, known in levels.items():
            if known:
                block = np.equal.outer(folded(facts[name].codes), folded(known))
                blocks.append(np.where(block.any(axis=1, keepdims=True), block, np.nan))
            else:
                fact = facts[name]
                blocks.append((fact.days if fact.is_written_as_dates else fact.numbers)[:, None])
        return cls(levels, np.hstack(blocks))

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=self.values[rows])

    @property
    def content(self) -> list:
        return [self.levels, self.values.tolist()]

    def blocks(self) -> dict[str, np.ndarray]:
        ends = np.cumsum([max(len(known), 1) for known in self.levels.values()])
        return dict(zip(self.levels, np.split(self.values, ends[:-1], axis=1), strict=True))

    def summary(self, facts: Mapping[str, Fact]) -> dict[str, str]:
        rows = {}
        for name, block in self.blocks().items():
            given = block[~np.isnan(block[:, 0])]
            if not self.levels[name] and len(given):
                in_words = (
                    months_in_words if facts[name].is_written_as_dates else quartiles_in_words
                )
                rows[f"{name}, median (interquartile range)"] = in_words(given)
            for level, count in zip(self.levels[name], given.sum(axis=0), strict=False):
                rows[f"{name}: {level}"] = f"{count:,.0f} ({count / len(block):.0%})"
            if len(given) < len(block):
                rows[f"{name}: not given"] = f"{len(block) - len(given):,}"
        return rows


def folded(codes: Iterable[str]) -> np.ndarray:
    return np.array([code if ALLELES.fullmatch(code) else code.casefold() for code in codes], str)


def _levels(fact: Fact) -> list[str]:
    fact.require_clear()
    name = quoted(fact.heading)
    if len(fact.levels) < 2:
        raise InputError(f"The covariate {name} does not vary. Leave it out.", "covariates")
    if fact.is_numeric or fact.kind == "date":
        return []
    if len(fact.levels) > min(MOST_LEVELS, fact.given.sum() / 2):
        raise InputError(
            f"The covariate {name} has {len(fact.levels):,} different texts, too many to learn "
            "from. Group them, or give numbers in one unit.",
            "covariates",
        )
    return sorted(fact.levels, key=lambda level: (level.casefold(), level))
