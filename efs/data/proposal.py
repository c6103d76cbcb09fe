"""Which preparation suits the values, and why."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from efs.data.dataset import Dataset
from efs.data.depth import uneven_depth
from efs.data.options import NeedsChoice, Normalisation, PreparationKind, about_table
from efs.data.preparation.filters import LARGEST_LOG, floor_by_controls
from efs.data.preparation.recipe import Recipe
from efs.data.reading.measurements import Stated
from efs.data.reading.parsing.cells import CYCLES
from efs.data.reference import (
    agreement,
    disagreement,
    named_references,
    take_few_cycles,
    usual_references,
)
from efs.data.sample import FEWEST_GENES, Sample
from efs.data.samples import Assay, Proposal
from efs.data.taxa import other_ranks
from efs.errors import InputError
from efs.wording import listed

MANY_NEGATIVE = 0.25  # share of a feature's values


def as_proposed(dataset: Dataset, asks: bool = True, markers: Sequence[int] = ()) -> Dataset:
    """Give it the preparation that its options choose, and for the rest the one proposed.

    `markers` are the columns of a panel's markers, which are never proposed as reference genes.
    """
    if not dataset.tables:
        return replace(dataset, assays=(_proposed(dataset, asks, markers),))
    assays = []
    for number, (name, span) in enumerate(dataset.tables.items()):
        with about_table(name, not number, dataset.options):
            if not dataset.has_table[:, number].any():
                raise InputError("No sample with an outcome has a value. Leave this table out.")
            own = [column - span[0] for column in markers if column in range(*span)]
            proposed = _proposed(dataset.only_table(number), asks, own)
        assays.append(proposed.placed(name, span))
    return replace(dataset, assays=tuple(assays))


def _proposed(dataset: Dataset, asks: bool, markers: Sequence[int]) -> Assay:
    options = dataset.options
    assay = dataset.assays[0]
    stated = assay.stated
    sample = Sample.of(dataset.values)
    whole = sample.whole(~other_ranks(dataset.features))
    proposals = {"prepare": _kind(sample, stated, whole)}
    kind: Any = options.prepare or proposals["prepare"].choice

    has_gaps = bool(np.isnan(dataset.values.min()))
    trend = sample.gaps_by_level() if has_gaps else 0
    ct = kind == "none" and (stated.says_ct or _are_cycles(dataset, sample, trend))
    if options.ct:
        ct = options.ct == "yes"
    if ct and kind != "none":
        raise InputError("Cycles of qPCR are on a log scale already. Choose no log.", "prepare")
    is_wanted = ct or options.normalise == "reference"
    usual = _steady_references(dataset, kind, asks, markers) if is_wanted else ()
    proposals["normalise"] = _normalisation(
        dataset, sample, kind, stated, usual if ct else (), whole
    )
    proposals["missing"] = _gaps(sample, kind, stated, has_gaps, ct, trend)
    missing: Any = options.missing or proposals["missing"].choice
    normalise, reference = _depth(dataset, kind, proposals["normalise"].choice, usual)
    is_open = kind == "none" and normalise == "none" and not options.normalise
    if asks and is_open and (ct or (sample.looks_like_cycles and not options.ct)):
        _ask_about_input(dataset, ct)

    # Where a weak intensity is a gap and never 0, a 0 in new samples can mean nothing else.
    never_zero = kind == "log" and missing == "low" and not (dataset.values == 0).any()
    controls = {which: dataset.control_values(which) for which in options.filters}
    recipe = Recipe(
        kind,
        missing,
        normalise,
        bool(ct),
        zero_is_missing=stated.zero_is_missing or never_zero,
        floor=floor_by_controls(controls, kind),
        reference=reference,
        signed=kind == "log" and _has_negative_features(sample),
        whole=whole if kind == "proportions" and normalise == "none" else 0,
    )
    return replace(assay, recipe=recipe, proposals=proposals)


def _are_cycles(dataset: Dataset, sample: Sample, trend: float) -> bool:
    if sample.may_be_cycles and trend > 3:
        return True
    return sample.looks_like_cycles and take_few_cycles(dataset, usual_references(dataset))


def _has_negative_features(sample: Sample) -> bool:
    return bool(((sample.values < 0).mean(axis=0) > MANY_NEGATIVE).any())


def _depth(
    dataset: Dataset, kind: PreparationKind, proposed: Any, usual: tuple[int, ...]
) -> tuple[Normalisation, tuple[int, ...]]:
    """How samples are normalised, and by which columns."""
    options = dataset.options
    normalise = options.normalise or proposed
    if options.reference:
        if options.normalise not in (None, "reference"):
            text = f"Samples are normalised by reference genes or by {normalise}. Choose one."
            raise InputError(text, "normalise")
        return "reference", named_references(dataset, options.reference)
    if normalise == "total" and kind == "none":
        raise InputError("Logged values have no total. Normalise by the median.", "normalise")
    if normalise != "reference":
        return normalise, ()
    if not usual:
        raise InputError("None of the usual reference genes is here. Name yours.", "reference")
    return normalise, usual


def _steady_references(
    dataset: Dataset, kind: PreparationKind, asks: bool, markers: Sequence[int]
) -> tuple[int, ...]:
    """Find the usual reference genes, less any that move with the outcome against the others."""
    usual = tuple(column for column in usual_references(dataset) if column not in markers)
    found = agreement(dataset, usual, logged=kind == "none")
    if found.is_decided:
        return found.steady
    options = dataset.options
    if not asks or options.reference or options.normalise not in (None, "reference"):
        return usual
    raise disagreement(dataset, found, "the outcome")


def _ask_about_input(dataset: Dataset, is_sure: bool) -> None:
    """Ct values without a known reference gene, whose level goes with the outcome."""
    rows = np.flatnonzero(dataset.control_kinds == "")
    if not (uneven := uneven_depth(dataset, rows, "none", fewest=3 if is_sure else 8)):
        return
    choices: dict[str, dict[str, Any]] = {
        "Normalise by the median of all features": {"normalise": "median"},
        "It is biology, or is normalised already": {"normalise": "none"},
    }
    if len(dataset.features) <= 100:
        genes = {f"Reference gene: {n}": {"reference": (n,), "ct": "yes"} for n in dataset.features}
        choices |= genes
    question = (
        f"{uneven}. In qPCR that may be only the amount of RNA put in, and none of the usual "
        "reference genes is here. Say how to normalise"
    )
    usage = "--reference A,B for your reference genes, --normalise median, or --normalise none"
    raise NeedsChoice(question, "reference", choices, usage)


def _kind(sample: Sample, stated: Stated, whole: float) -> Proposal:
    seen = sample.seen
    if not sample.highest:
        return Proposal("none", "No value is positive, so there is nothing to take the log of.")
    negative = (seen < 0).mean()
    if stated.says_ct and sample.high <= CYCLES[1]:
        return Proposal("none", "Cycles of qPCR are on a log scale already.")
    if whole:
        return Proposal("proportions", f"Each sample's values sum to {whole:g}, with many zeros.")
    if sample.looks_counted and sample.is_sparse and (seen == 0).mean() > 0.3:
        return Proposal(
            "proportions", "Counts in which even the commonest features are often zero."
        )
    if stated.kind == "counts" and not negative:
        return Proposal("counts", "This kind of file holds counts.")
    if stated.kind == "log" and sample.highest > LARGEST_LOG:
        return Proposal("log", "This kind of file holds raw intensities, with 0 for a missing one.")
    # Without any zero, a blank may stand for it.
    none = (seen == 0).mean() or np.isnan(sample.values).mean() * (not stated.says_low)
    if sample.looks_counted and none > 0.001 and (seen[seen > 0] <= 5).mean() > 0.002:
        return Proposal(
            "counts", "Many whole numbers, down to none and with a long tail, look like counts."
        )
    # Background subtraction leaves small negative values; signed measurements have large ones.
    only_noise = negative < 0.4 and -np.quantile(seen, 0.01) < sample.high / 5
    if sample.skewed and sample.highest > LARGEST_LOG and only_noise:
        return Proposal("log", "The values span orders of magnitude, as raw intensities do.")
    if sample.highest > LARGEST_LOG:
        return Proposal("none", "The values lack the long tail of raw counts or intensities.")
    return Proposal("none", "The values are small, as they are once logged or standardised.")


def _normalisation(
    dataset: Dataset,
    sample: Sample,
    kind: PreparationKind,
    stated: Stated,
    references: tuple[int, ...],
    whole: float,
) -> Proposal:
    if references:
        names = listed(dataset.features[column] for column in references)
        return Proposal("reference", f"Ct values carry the amount of RNA, for which {names} stand.")
    if kind == "proportions":
        if whole or not sample.highest > 1:
            return Proposal("none", "The values are shares of each sample already.")
        return Proposal("total", "Samples share too few features for a median ratio.")
    if kind == "counts":
        if sample.is_sparse:
            return Proposal("none", "Samples share too few features for a median ratio.")
        return Proposal("median", "A few huge genes take reads from the rest, and so skew a total.")
    if kind == "log" and stated.kind != "log" and sample.looks_counted and not sample.has_floor:
        return Proposal("median", "The values may be counts, whose depth must be divided out.")
    is_logged = sample.looks_logged and sample.highest > 1 and not sample.looks_like_cycles
    if (kind == "log" or is_logged) and len(dataset.features) >= FEWEST_GENES:
        rows = np.flatnonzero(dataset.control_kinds == "")
        if uneven := uneven_depth(dataset, rows, kind):
            return Proposal("median", f"{uneven}, which may be only depth or loading.")
    return Proposal("none", "Nothing calls for it, and without it a panel needs only its markers.")


def _gaps(
    sample: Sample, kind: PreparationKind, stated: Stated, has_gaps: bool, ct: bool, trend: float
) -> Proposal:
    if not has_gaps:
        return Proposal("mean", "No value is missing.")
    if ct:
        return Proposal("low", "In qPCR it is too little to detect, and so gets a high Ct.")
    if kind in ("counts", "proportions") and not (sample.seen == 0).any():
        return Proposal("low", "No count is 0, so a blank stands for it.")
    if stated.says_low:
        return Proposal("low", "The file marks them as too low to detect.")
    if kind != "counts" and trend < -3:
        return Proposal(
            "low", "They are commoner in weak features, so they mean too low to detect."
        )
    if kind == "log" and sample.gaps_cluster:
        return Proposal("low", "They gather in some features, as when those are too low to detect.")
    return Proposal("mean", "Nothing suggests that a missing value is low.")
