"""Reference genes, which stand for the amount of RNA that was put in."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from efs.data.dataset import Dataset
from efs.data.options import NeedsChoice
from efs.data.vocabulary import REFERENCE_GENE
from efs.errors import InputError
from efs.outcomes import Classes
from efs.outcomes.base import Blocks
from efs.wording import counted, listed

LEAST_SHIFT = 0.5  # cycles
FALSE_ALARM = 0.001


class Agreement(NamedTuple):
    """Which reference genes keep their distances from each other, whatever the outcome."""

    steady: tuple[int, ...]
    moving: dict[int, float]  # the others, each with the cycles by which it moves against the rest

    @property
    def is_decided(self) -> bool:
        """Without a steady majority, the values cannot tell which genes moved."""
        return len(self.steady) > len(self.moving) or not self.moving


def usual_references(dataset: Dataset) -> tuple[int, ...]:
    """Those that the table has, with a value in nearly every sample."""
    named = enumerate(zip(dataset.features, dataset.symbols, strict=True))
    found = [column for column, names in named if any(name in REFERENCE_GENE for name in names)]
    return tuple(column for column in found if np.isnan(dataset.values[:, column]).mean() < 0.2)


def take_few_cycles(dataset: Dataset, references: tuple[int, ...]) -> bool:
    """They are plentiful, so in qPCR their values are low, and in any other table high."""
    levels = pd.DataFrame(dataset.values).median()
    return bool(references) and levels[list(references)].mean() < levels.median()


def named_references(dataset: Dataset, names: Sequence[str]) -> tuple[int, ...]:
    """By id or by symbol."""
    places = {name.casefold(): at for at, name in enumerate(dataset.symbols)}
    places |= {name.casefold(): at for at, name in enumerate(dataset.features)}
    if absent := [name for name in names if name.casefold() not in places]:
        text = f"{dataset.name} has no feature {listed(absent, last='or')} to normalise by."
        raise InputError(text, "reference")
    found = sorted({places[name.casefold()] for name in names})
    if (lacking := np.isnan(dataset.values[:, found]).all(axis=1)).mean() > 0.5:
        text = f"{counted(lacking.sum(), 'sample')} have no value of {listed(names, last='or')}."
        raise InputError(f"{text} Choose reference genes that were detected.", "reference")
    return tuple(found)


def agreement(dataset: Dataset, references: Sequence[int], logged: bool = True) -> Agreement:
    """Set aside the gene that moves most against the others, until those that are left agree."""
    steady = list(references)
    moving: dict[int, float] = {}
    if dataset.outcome is None or len(steady) < 2:
        return Agreement(tuple(steady), moving)
    levels = pd.DataFrame(dataset.values[:, steady], columns=steady, dtype=float)
    levels = levels if logged else np.log2(levels.where(levels > 0))
    levels -= levels.mean()  # so that a failed well does not shift the mean of the others
    while len(steady) > 1:
        shifts = {
            gene: _shift(dataset, levels[gene] - levels[steady].drop(columns=gene).mean(axis=1))
            for gene in steady
        }
        gene = max(shifts, key=shifts.__getitem__)
        if shifts[gene] < LEAST_SHIFT:
            break
        moving[gene] = shifts[gene]
        steady.remove(gene)
    return Agreement(tuple(steady), moving)


def disagreement(dataset: Dataset, found: Agreement, moves_with: str) -> NeedsChoice:
    """Ask which reference gene is steady, where the values cannot tell."""
    names = tuple(dataset.features[column] for column in sorted([*found.steady, *found.moving]))
    choices: dict[str, dict[str, Any]] = {
        f"Reference gene: {name}": {"reference": (name,)} for name in names
    }
    choices[f"Keep {'both' if len(names) == 2 else 'all'}"] = {"reference": names}
    question = (
        f"The reference genes {listed(names)} disagree: the gap between them moves with "
        f"{moves_with}, by {max(found.moving.values()):.1f} cycles. Normalising by a gene that "
        "moves would make every gene a marker. Say which is steady in these samples"
    )
    return NeedsChoice(question, "reference", choices, f"--reference {names[0]}, for example")


def _shift(dataset: Dataset, gaps: pd.Series) -> float:
    """Measure how far the gaps move with the outcome, or give 0 if chance could explain it.

    That is from the lowest class to the highest, or else over two standard deviations of the
    outcome. Replicates are averaged, and samples are compared within sites, or subjects if paired.
    """
    rows = np.flatnonzero(gaps.notna() & (dataset.control_kinds == ""))
    if len(rows) < 3:
        return 0.0
    design = dataset.design.take(rows)
    blocks = Blocks(design.subjects) if design.is_paired else design.blocks
    first = np.unique(design.cells, return_index=True)[1]
    blocks = (blocks or Blocks.single(len(rows))).take(first)
    outcome = design.outcome.present().take(first)
    X = outcome.members if isinstance(outcome, Classes) else outcome.residuals.T
    X = blocks.centred(X.astype(float))
    y = blocks.centred(gaps.iloc[rows].groupby(design.cells).mean().to_numpy())
    slopes, _, tested, _ = np.linalg.lstsq(X, y, rcond=1e-8)
    fitted = X @ slopes
    freedom = len(y) - (blocks.codes.max() + 1) - tested
    ratio = fitted @ fitted * freedom / max(np.square(y - fitted).sum() * tested, 1e-12)
    if not fdtrc(tested, freedom, ratio) < FALSE_ALARM:
        return 0.0
    return float(np.ptp(slopes) if isinstance(outcome, Classes) else 2 * fitted.std())
