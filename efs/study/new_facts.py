"""The covariates and the outcome of new samples, found under the study's headings."""

from dataclasses import replace

import numpy as np
import pandas as pd

from efs.data.covariates import Covariates
from efs.data.dataset import Dataset
from efs.data.options import ReadOptions
from efs.data.reading.arranging.outcomes import outcome_of
from efs.data.vocabulary import find_heading
from efs.errors import InputError
from efs.outcomes import Survival, Values
from efs.wording import listed, quoted


def new_covariates(trained: Covariates, dataset: Dataset) -> tuple[np.ndarray, list[str]]:
    """Their columns, and remarks on them."""
    columns = {name: _column(name, dataset) for name in trained.levels}
    if absent := [name for name, column in columns.items() if column is None]:
        raise InputError(
            f"{dataset.name} lacks the covariate{'s' * (len(absent) > 1)} {listed(absent)}, which "
            "the model needs. Add a column of that name, with gaps where it is not known."
        )
    found, remarks = Covariates.of(columns, trained.levels), []
    for (name, block), known in zip(found.blocks().items(), trained.blocks().values(), strict=True):
        if (gaps := np.isnan(block[:, 0])).any():
            wanted = (
                f"one of {listed(levels, last='or')}"
                if (levels := trained.levels[name])
                else "a number"
            )
            samples = listed(np.array(dataset.samples)[gaps])
            remarks.append(
                f"{quoted(name)} is not {wanted} in {samples}; the training mean stands in."
            )
        reach = np.nanmax(known) - np.nanmin(known)
        if ((block < np.nanmin(known) - reach) | (block > np.nanmax(known) + reach)).any():
            remarks.append(f"{quoted(name)} lies far outside the study's range. Check its units.")
    return found.values, remarks


def new_outcome(
    options: ReadOptions, dataset: Dataset
) -> tuple[np.ndarray, Values | Survival | None]:
    """Which samples have it, and the outcome of all. The data set's own headings come first."""
    own = dataset.options
    if (own.time and own.event and options.time) or (own.value and options.value):
        options = replace(own, log_value=options.log_value)
    columns = {name: _column(name, dataset) for name in options.outcome_headings}
    notes = {name: c.fillna("").to_numpy(object) for name, c in columns.items() if c is not None}
    if len(notes) < len(columns):
        return np.zeros(len(dataset.samples), bool), None
    return outcome_of(notes, options, np.array(dataset.samples))


def _column(name: str, dataset: Dataset) -> pd.Series | None:
    if heading := find_heading(name, dataset.sample_annotations.columns):
        return dataset.sample_annotations[heading]
    if name in dataset.features:
        return pd.Series(dataset.values[:, dataset.features.index(name)]).astype(str)
    return (
        pd.Series(dataset.labels)
        if name == dataset.label_name and dataset.labels is not None
        else None
    )
