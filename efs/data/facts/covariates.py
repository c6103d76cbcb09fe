"""Clinical facts that are always in the model, as numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from efs.data.vocabulary import UNSTATED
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
    def of(cls, columns: Mapping[str, pd.Series], levels: Levels | None = None) -> Self:
        """From text. A level that is not among the given `levels` is a gap."""
        levels = levels or {name: _levels(name, texts) for name, texts in sorted(columns.items())}
        blocks = []
        for name, known in levels.items():
            if known:
                block = np.equal.outer(_folded(columns[name]), _folded(pd.Series(known)))
                blocks.append(np.where(block.any(axis=1, keepdims=True), block, np.nan))
            else:
                blocks.append(numbers_of(columns[name])[:, None])
        return cls(levels, np.hstack(blocks))

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=self.values[rows])

    @property
    def content(self) -> list:
        return [self.levels, self.values.tolist()]

    def blocks(self) -> dict[str, np.ndarray]:
        ends = np.cumsum([max(len(known), 1) for known in self.levels.values()])
        return dict(zip(self.levels, np.split(self.values, ends[:-1], axis=1), strict=True))

    def summary(self) -> dict[str, str]:
        rows = {}
        for name, block in self.blocks().items():
            given = block[~np.isnan(block[:, 0])]
            if not self.levels[name] and len(given):
                rows[f"{name}, median (middle half)"] = quartiles_in_words(given)
            for level, count in zip(self.levels[name], given.sum(axis=0), strict=False):
                rows[f"{name}: {level}"] = f"{count:,.0f} ({count / len(block):.0%})"
            if len(given) < len(block):
                rows[f"{name}: not given"] = f"{len(block) - len(given):,}"
        return rows


def numbers_of(texts: pd.Series) -> np.ndarray:
    """With either decimal mark, and NaN for anything else."""
    plain = texts.astype(str).str.strip().str.replace(",", ".").str.replace("−", "-")
    numbers = pd.to_numeric(plain, errors="coerce").to_numpy(float)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _folded(texts: pd.Series) -> np.ndarray:
    return texts.fillna("").astype(str).str.strip().str.casefold().to_numpy(str)


def _levels(name: str, texts: pd.Series) -> list[str]:
    given = texts[~np.isin(_folded(texts), list(UNSTATED))].astype(str).sort_values()
    if len(set(_folded(given))) < 2:
        raise InputError(f"The covariate {quoted(name)} does not vary. Leave it out.", "covariates")
    if np.mean(~np.isnan(numbers_of(given))) >= 0.8:
        return []
    levels = given.groupby(_folded(given)).first().tolist()
    if len(levels) > min(MOST_LEVELS, len(given) / 2):
        raise InputError(
            f"The covariate {quoted(name)} has {len(levels):,} different texts, too many to learn "
            "from. Group them, or give plain numbers without units.",
            "covariates",
        )
    return levels
