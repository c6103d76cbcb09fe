"""A data set in the simplest layout, which gives the same study when it is read again."""

from dataclasses import replace
from itertools import compress
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.facts.block import RESERVED
from efs.data.facts.controls import USUAL_NAMES, kinds_of, makers_rejects
from efs.data.facts.margins import STATED_PREPARATION
from efs.data.names import made_unique
from efs.data.options import NO_GROUP, ReadOptions
from efs.data.proposal import as_proposed
from efs.data.samples import Assay


def values_frame(dataset: Dataset, most: tuple[int, int] | None = None) -> pd.DataFrame:
    """`sample`, the outcome, then the features as read; at `most` so many of each."""
    rows, columns = map(slice, most or dataset.values.shape)
    first = {
        "sample": dataset.samples,
        **({} if dataset.outcome is None else dataset.outcome.columns),
    }
    return _frame(first, dataset.values[rows, columns], dataset.features[columns])


def tidy_frame(dataset: Dataset) -> pd.DataFrame:
    """With the facts that have a role, and without the features that the maker's notes reject."""
    facts = dataset.facts
    first: dict[str, Any] = {"sample": dataset.samples}
    for fact in facts.having("covariate"):
        first[fact.heading] = fact.numbers if fact.is_numeric else fact.codes
    if dataset.outcome is not None:
        first |= dataset.outcome.columns
    if (subject := facts.first("subject")) and dataset.options.group != NO_GROUP:
        first["subject"] = subject.texts
    if dataset.site_facts:
        first["site"] = dataset.design.sites
    if visit := facts.first("visit"):
        first["visit"] = visit.texts
    for fact in (*facts.having("split"), *facts.having("quality")):
        first[fact.heading] = fact.written
    if (dataset.control_kinds != kinds_of(dataset.categories)).any():
        first["sample type"] = [USUAL_NAMES.get(kind, "sample") for kind in dataset.control_kinds]
    if stated := _what_the_values_do_not_show(dataset):
        first[STATED_PREPARATION] = [stated] * len(dataset.samples)

    by_notes, by_names = (
        np.any([*makers_rejects(dataset.features, notes).values()], axis=0)
        for notes in (dataset.feature_annotations, pd.DataFrame())
    )
    kept = ~by_notes | by_names | np.isin(dataset.features, dataset.options.restore)
    if kept.all():
        return _frame(first, dataset.values, dataset.features)
    return _frame(first, dataset.values[:, kept], list(compress(dataset.features, kept)))


def _what_the_values_do_not_show(dataset: Dataset) -> str:
    """Of the preparation. The file's format or the user may have decided it."""
    recipe = dataset.recipe
    bare = replace(dataset, assays=(Assay(),), options=ReadOptions())
    plain = as_proposed(bare, asks=False).recipe
    names = "kind", "missing", "normalise", "ct", "zero_is_missing", "reference"
    if not recipe.ct and all(getattr(recipe, name) == getattr(plain, name) for name in names):
        return ""
    text = f"prepare={recipe.kind} missing={recipe.missing} normalise={recipe.normalise}"
    text += " ct=yes" if recipe.ct else " ct=no"
    if recipe.reference:
        text += " reference=" + ",".join(quote(dataset.features[i]) for i in recipe.reference)
    return f"{text} zero=missing" if recipe.zero_is_missing else text


def _frame(first: dict[str, Any], values: np.ndarray, features: list[str]) -> pd.DataFrame:
    taken = [*dict.fromkeys([*first, *RESERVED])]
    names = made_unique([*taken, *features])[len(taken) :]
    facts = pd.DataFrame({name: column[: len(values)] for name, column in first.items()})
    return pd.concat([facts, pd.DataFrame(values, columns=names, copy=False)], axis=1)


def template() -> pd.DataFrame:
    """The simplest layout, with made-up values."""
    columns = {
        "sample": [f"sample {number}" for number in range(1, 7)],
        "class": ["tumour"] * 3 + ["normal"] * 3,
        "GENE1": [8.1, 7.6, 8.4, 5.2, 5.9, 5.5],
        "GENE2": [3.3, 4.1, 3.8, 3.9, 3.2, 4.4],
        "GENE3": [6.0, None, 6.7, 7.1, 6.4, 6.9],
    }
    return pd.DataFrame(columns)
