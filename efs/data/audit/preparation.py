"""A preparation that does not suit the values."""

from collections.abc import Iterator

import numpy as np

from efs.data.dataset import Dataset
from efs.data.depth import uneven_depth
from efs.data.preparation.filters import FEWEST
from efs.data.reference import agreement, usual_references
from efs.data.sample import Sample
from efs.errors import Finding
from efs.wording import listed, quoted


def preparation_findings(dataset: Dataset, rows: np.ndarray) -> Iterator[Finding]:
    kind = dataset.recipe.kind
    if kind in ("counts", "log") and Sample.of(dataset.values).looks_logged:
        yield Finding(
            "logged-twice",
            "The values look logged already, and this preparation logs them again. That "
            "squeezes their differences. Choose no log.",
            "prepare",
        )
    if dataset.recipe.signed:
        text = (
            "Some features are often negative. The log mirrors those values, to keep their order."
        )
        yield Finding("signed-log", text)
    if dataset.recipe.reference:
        genes = listed(dataset.features[column] for column in dataset.recipe.reference)
        yield Finding("reference", f"Each sample is normalised by {genes}.", "reference")
        yield from _moving_references(dataset)
    if dataset.recipe.keeps_level and (uneven := uneven_depth(dataset, rows, kind)):
        yield Finding(
            "depth",
            f"{uneven}, and that was not divided out. If it comes from depth or loading, any "
            "feature will pass for a marker: normalise by the median to find out.",
            "normalise",
        )
    for which in dataset.options.filters:
        if len(dataset.control_values(which)) < FEWEST[which]:
            yield Finding("no-controls", f"There are too few {which} to filter features by them.")


def _moving_references(dataset: Dataset) -> Iterator[Finding]:
    used = dataset.recipe.reference
    logged = dataset.recipe.kind == "none"
    found = agreement(dataset, sorted({*used, *usual_references(dataset)}), logged)
    if not found.is_decided:
        found = agreement(dataset, used, logged)
    harm = "Any gene may then pass for a marker."
    if not found.is_decided:
        genes = listed(dataset.features[column] for column in used)
        yield Finding(
            "moving-reference",
            f"The reference genes {genes} disagree: the gap between them moves with the outcome, "
            f"by {max(found.moving.values()):.1f} cycles. {harm} Name only those that are steady.",
            "reference",
        )
        return
    for gene, shift in found.moving.items():
        moves = (
            f"{quoted(dataset.features[gene])} moves with the outcome against the other reference "
            f"genes, by {shift:.1f} cycles"
        )
        if gene in used:
            text = f"{moves}, but is kept as one because you named it. {harm} Leave it out of them."
            yield Finding("moving-reference", text, "reference")
        else:
            yield Finding("reference", f"{moves}, so it is analysed as a marker.", "reference")
