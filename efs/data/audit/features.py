"""Features that cannot or must not be analysed: constant, mostly missing, or the outcome itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from efs.data.audit.copies import copies_of
from efs.data.dataset import Dataset
from efs.data.facts.controls import makers_rejects
from efs.data.preparation.recipe import CONSTANT, seldom
from efs.errors import Advice, Finding
from efs.outcomes import Classes
from efs.runtime.batches import batches
from efs.wording import counted, listed

CHANCE = 0.05
SHORTEST_COUNT = 8  # fewer whole numbers can run on by chance
SHORTEST_SHUFFLED_COUNT = 16
MOST_COUNTERS = 3  # more such columns are ranks


@dataclass(frozen=True, eq=False)
class Features:
    columns: np.ndarray  # to analyse
    sound: np.ndarray  # the same, without any that the user brought back
    filtered: np.ndarray  # of `columns`, those that the preparation of all samples drops
    incomplete: np.ndarray  # columns with some values missing
    restorable: tuple[str, ...]
    leaks: dict[str, str]
    leak_findings: list[Finding]
    unusable: list[Finding]
    set_aside: dict[str, Counter[str]]  # by table, the features not in `columns`, by their cause


def check_features(dataset: Dataset, rows: np.ndarray, pinned: Sequence[str]) -> Features:
    outcome = dataset.design.outcome
    names = np.array(dataset.features, object)
    classes = np.unique(_codes_as_read(dataset)[rows], return_inverse=True)[1]
    low, high, present = _class_ranges(dataset.values, rows, classes)
    total = present.sum(axis=0)
    smallest = min(Counter(outcome.strata[rows]).values(), default=0)
    fewest = dataset.recipe.fewest_present(len(rows), smallest)
    sparse = total < fewest
    constant = ~sparse & ~(np.fmax.reduce(high) > np.fmin.reduce(low))
    usable = ~sparse & ~constant
    usable[list(dataset.recipe.reference)] = False

    recodes, discrete = _recodes(dataset.values, rows, usable, low, high, present)
    if not isinstance(outcome, Classes):
        recodes |= usable & copies_of(outcome.take(rows), dataset.values, rows)
        discrete = False
    counters = _row_numbers(dataset.values) & usable & ~recodes
    rejects = makers_rejects(dataset.features, dataset.feature_annotations)
    rejects = {what: found & usable for what, found in rejects.items()}
    suspects = counters | (recodes & (not discrete)) | np.any([*rejects.values()], axis=0)
    restored = np.isin(names, dataset.options.restore) | (suspects & np.isin(names, pinned))

    def action(found: np.ndarray) -> str:
        if restored[found].all():
            return "Kept in the analysis at your request."
        back = f", except {listed(names[found & restored])}" if restored[found].any() else ""
        return f"Set aside{back}{Advice.RESTORE_FEATURE}."

    leaks = []
    if recodes.any():
        done = "Kept, as the other features have few values too." if discrete else action(recodes)
        leaks.append(
            Finding("leak", f"{_copy_in_words(dataset, names[recodes])} {done}", "restore")
        )
    if counters.any():
        text = (
            f"{listed(names[counters])} only counts the rows. In a file that is sorted by class, "
            f"that would give the class away. {action(counters)}"
        )
        leaks.append(Finding("leak", text, "restore"))

    unusable = []
    for what, found in rejects.items():
        if found.any():
            text = f"The file marks {counted(found.sum(), what)}: {listed(names[found])}."
            unusable.append(Finding("spike-ins", f"{text} {action(found)}", "restore"))
    gaps = "no value in most samples" if dataset.recipe.missing == "mean" else "hardly any value"
    for found, fault in ((constant, "the same value in every sample"), (sparse, gaps)):
        if (found := found & ~restored).any():
            text = f"Set aside {counted(found.sum(), 'feature')} with {fault}"
            unusable.append(Finding("unusable", f"{text}: {listed(names[found])}."))

    filtered = _filtered(dataset, rows, smallest, (usable & ~suspects) | restored)
    for fault, found in filtered.items():
        text = f"The preparation drops {counted(found.sum(), 'feature')} {fault}"
        unusable.append(Finding("filtered", f"{text}: {listed(names[found])}.", "prepare"))

    kinds = {"copy of the outcome": recodes, "row number": counters, **rejects}
    sound = usable & ~suspects
    causes = {
        **{
            what + "s" * int((found & ~restored).sum() > 1): found
            for what, found in rejects.items()
        },
        "that restated the outcome": recodes,
        "that only counted the rows": counters,
        "used to normalise": np.isin(np.arange(len(names)), dataset.recipe.reference),
        seldom("with a value", fewest): sparse,
        CONSTANT: constant,
    }
    first = np.select([*causes.values()], [*causes], "")[~sound & ~restored]
    return Features(
        columns=np.flatnonzero(sound | restored),
        sound=np.flatnonzero(sound),
        filtered=np.flatnonzero(sum(filtered.values(), np.zeros(len(names), bool))),
        incomplete=np.flatnonzero((total > 0) & (total < len(rows))),
        restorable=tuple(names[suspects]),
        leaks={name: f"a {what}" for what, found in kinds.items() for name in names[found]},
        leak_findings=leaks,
        unusable=unusable,
        set_aside={"": Counter(first.tolist())},
    )


def _filtered(
    dataset: Dataset, rows: np.ndarray, smallest: int, kept: np.ndarray
) -> dict[str, np.ndarray]:
    """Find which of the `kept` features the preparation drops, each under its first fault."""
    recipe = dataset.recipe
    found: dict[str, np.ndarray] = {}
    if recipe.kind not in ("counts", "proportions") and recipe.floor is None:
        return found
    columns = np.arange(len(kept))
    for part in batches(len(kept), len(rows)):
        left = kept[part].copy()
        faults = recipe.faults(dataset.values[rows, part], columns[part], smallest)
        for fault, has_it in faults.items():
            found.setdefault(fault, np.zeros_like(kept))[part] = has_it & left
            left &= ~has_it
    return {fault: mask for fault, mask in found.items() if mask.any()}


def _codes_as_read(dataset: Dataset) -> np.ndarray:
    """A copy of the label is still one after some of its classes have been merged."""
    outcome = dataset.design.outcome
    if isinstance(outcome, Classes) and outcome.name in dataset.facts:
        return dataset.facts[outcome.name].labels
    return outcome.states


def _copy_in_words(dataset: Dataset, names: np.ndarray) -> str:
    how = "only restates" if dataset.labels is None else "has one fixed value for each class of"
    headings = dataset.options.outcome_headings or [dataset.label_name]
    return (
        f"A copy of the outcome: {listed(names)} {how} {listed(headings, last='or')}. It would "
        f"give a perfect score that says nothing about new samples."
    )


def _class_ranges(
    values: np.ndarray, rows: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The lowest and highest value, and the number of values, by class and feature."""
    shape = classes.max(initial=0) + 1, values.shape[1]
    low, high = np.full((2, *shape), np.nan, np.float32)
    present = np.zeros(shape, np.int32)
    for code in range(shape[0]):
        members = rows[classes == code]
        for part in batches(len(members), values.shape[1]):
            block = values[members[part]]
            low[code] = np.fmin(low[code], np.fmin.reduce(block))
            high[code] = np.fmax(high[code], np.fmax.reduce(block))
            present[code] += (~np.isnan(block)).sum(axis=0, dtype=np.int32)
    return low, high, present


def _recodes(
    values: np.ndarray,
    rows: np.ndarray,
    usable: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    present: np.ndarray,
) -> tuple[np.ndarray, bool]:
    """Features with one value a class, beyond chance; and whether most features are as coarse.

    However good a real marker is, it varies within at least one class.
    """
    recodes = usable & ~(high > low).any(axis=0)
    if not recodes.any():
        return recodes, False
    coarse = np.zeros(len(usable), bool)
    for part in batches(len(usable), min(len(rows), 100)):
        some = np.sort(values[rows[:: len(rows) // 100 + 1], part], axis=0)
        coarse[part] = (np.diff(some, axis=0) > 0).sum(axis=0) < max(len(low), 3)
    rivals = (coarse & usable).sum()
    for column in np.flatnonzero(recodes):
        levels = np.unique(low[:, column], return_inverse=True)[1]
        sizes = np.bincount(levels, present[:, column])
        log_chance = gammaln(sizes + 1).sum() - gammaln(sizes.sum() + 1)
        recodes[column] = np.exp(log_chance) * max(rivals, 1) <= CHANCE
    return recodes, bool(rivals - recodes.sum() > usable.sum() / 2)


def _row_numbers(values: np.ndarray) -> np.ndarray:
    """Whole numbers that run on without a gap, even if the rows have since been sorted."""
    found = np.zeros(values.shape[1], bool)
    n = len(values)
    spans = np.flatnonzero(np.ptp(values, axis=0) == n - 1)
    if n >= SHORTEST_COUNT:
        found[spans] = (np.diff(values[:, spans], axis=0) == 1).all(axis=0)
    shuffled = spans[(np.diff(np.sort(values[:, spans], axis=0), axis=0) == 1).all(axis=0)]
    found[shuffled] |= n >= SHORTEST_SHUFFLED_COUNT and len(shuffled) <= MOST_COUNTERS
    return found
