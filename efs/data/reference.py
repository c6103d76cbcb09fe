"""Reference genes, which stand for the amount of RNA that was put in."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.vocabulary import REFERENCE_GENE
from efs.errors import InputError
from efs.wording import counted, listed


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
