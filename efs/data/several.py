"""Several tables side by side in one data set, and each one by itself."""

from dataclasses import replace

import numpy as np
import pandas as pd

from efs.data.dataset import Assay, Dataset
from efs.data.names import bare
from efs.data.preparation.depth import EVERY_COLUMN
from efs.data.preparation.recipe import Recipe
from efs.errors import Finding
from efs.wording import quoted


def side_by_side(parts: dict[str, tuple[Dataset, np.ndarray]], samples: list[str]) -> Dataset:
    """Each part comes with every sample's row in it, or −1."""
    width = sum(len(part.features) for part, _ in parts.values())
    values = np.full((len(samples), width), np.nan, np.float32)
    has_bounds = any(part.beyond is not None for part, _ in parts.values())
    beyond = np.zeros(values.shape, np.int8) if has_bounds else None
    features: list[str] = []
    assays = []
    for name, (part, rows) in parts.items():
        span = len(features), len(features) + len(part.features)
        for sample in np.flatnonzero(rows >= 0):
            values[sample, slice(*span)] = part.values[rows[sample]]
            if beyond is not None and part.beyond is not None:
                beyond[sample, slice(*span)] = part.beyond[rows[sample]]
        features += [f"{name}:{feature}" for feature in part.features]
        assays.append(replace(part.assays[0], name=name, recipe=Recipe(span=span)))
    notes = [part.feature_annotations for part, _ in parts.values()]
    return Dataset(
        values,
        samples,
        features,
        assays=tuple(assays),
        feature_annotations=pd.concat(notes, ignore_index=True).fillna(""),
        repeated=tuple(f"{n}:{each}" for n, (part, _) in parts.items() for each in part.repeated),
        warnings=tuple(
            in_table(n, text) for n, (part, _) in parts.items() for text in part.warnings
        ),
        beyond=beyond,
    )


def in_table(name: str, finding: Finding) -> Finding:
    return Finding(finding.code, f"In {quoted(name)}: {finding}", finding.option)


def alone(dataset: Dataset, number: int) -> tuple[Dataset, np.ndarray]:
    """One table as if it were the only one; and the rows that have it."""
    if not dataset.tables:
        return dataset, np.arange(len(dataset.samples))
    assay = dataset.assays[number]
    span = slice(*assay.recipe.span)
    rows = np.flatnonzero(dataset.has_table[:, number])
    is_whole = len(rows) == len(dataset.samples)
    part = Dataset(
        values=dataset.values[:, span] if is_whole else dataset.values[rows, span],
        samples=[dataset.samples[row] for row in rows],
        features=dataset.bare_features[span],
        outcome=None if dataset.outcome is None else dataset.outcome.take(rows).present(),
        name=assay.name,
        facts=dataset.facts.take(rows),
        assays=(replace(moved(assay, EVERY_COLUMN), name=""),),
        feature_annotations=dataset.feature_annotations.iloc[span].reset_index(drop=True),
        options=dataset.options.of_table(assay.name, not number),
        repeated=tuple(bare(n) for n in dataset.repeated if n.startswith(f"{assay.name}:")),
    )
    return part, rows


def moved(assay: Assay, span: tuple[int, int]) -> Assay:
    recipe = assay.recipe
    reference = tuple(column - recipe.span[0] + span[0] for column in recipe.reference)
    return replace(assay, recipe=replace(recipe, span=span, reference=reference))
