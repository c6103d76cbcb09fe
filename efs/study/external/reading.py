"""Reading a file of new samples for a study."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from efs.data.asking import without_outcome
from efs.data.dataset import Dataset
from efs.data.facts.arranging import Expected
from efs.data.facts.column import Fact
from efs.data.facts.units import DAYS
from efs.data.load import read_samples
from efs.data.options import ReadOptions
from efs.data.reading.files import File
from efs.errors import InputError, flag
from efs.runtime.cancel import Progress
from efs.study.external.predictor import Predictor
from efs.study.source import Source
from efs.wording import listed, quoted


def read_for(
    source: Source,
    files: Mapping[str, File | None],
    options: ReadOptions,
    progress: Progress | None = None,
) -> Dataset:
    """Read new samples by the same reader as a study's. Its names only say what to look for."""
    everyone = read_samples(files, options, Expected(source.known_names, source.headings), progress)
    for option in ("label", "time", "event", "value"):
        if (name := getattr(options, option)) and not everyone.facts.find(name):
            others = listed(everyone.facts, most=20) or "no others"
            raise InputError(f"{everyone.name} has no column {quoted(name)}, but {others}.", option)
    return without_outcome(everyone, everyone.options)


def as_new_samples(source: Source, dataset: Dataset) -> Dataset:
    """Take back every sample of a data set that was read without the study in mind."""
    if dataset.outcome is not None:
        options = dataset.options
        if dataset.labels is not None and not dataset.facts.find(source.label_name):
            options = replace(options, label=dataset.label_name)
        dataset = without_outcome(
            dataset.everyone if dataset.everyone and dataset.left_out else dataset, options
        )
    return dataset.with_facts_named(source.headings)


def in_unit(fact: Fact, unit: str) -> np.ndarray:
    """Its numbers, in the unit that the study had."""
    fact.require_clear()
    if not unit or not fact.unit or unit == fact.unit:
        return fact.numbers
    if unit in DAYS and fact.unit in DAYS:
        return fact.numbers * (DAYS[fact.unit] / DAYS[unit])
    raise InputError(
        f"{quoted(fact.heading)} is in {fact.unit} here, and was in {unit} in the study. Convert "
        f"it."
    )


def refuse_idle_options(predictor: Predictor, dataset: Dataset) -> None:
    """Unless they are rescaled, new samples are prepared as the study's were, whatever is said."""
    had = predictor.source.options
    is_ct = any(block.recipe.ct for block in predictor.model.preparation.blocks)
    had = replace(had, ct="yes" if is_ct else "no", missing=had.missing or "mean")
    had = replace(had, normalise=had.normalise or "none")
    for option in ("ct", "prepare", "missing", "normalise", "reference"):
        said = getattr(dataset.options, option)
        theirs = getattr(had, option)
        if said and said != theirs and not (option == "reference" and {*said} == {*theirs}):
            raise InputError(
                f"New samples are prepared as the study's were, so {flag(option)} would change "
                "nothing. If they are on another scale, rescale them, or bridge the two scales.",
                "rescale",
            )
