"""Reading new samples, and finding their covariates and outcome under the study's headings."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from efs.data.dataset import Dataset
from efs.data.facts.covariates import Covariates
from efs.data.facts.labels import cleaned
from efs.data.facts.outcomes import outcome_of
from efs.data.load import read_samples
from efs.data.options import ReadOptions
from efs.data.reading.files import File
from efs.data.vocabulary import find_heading, look_like_ids
from efs.errors import Finding, InputError
from efs.outcomes import Classes, Outcome
from efs.study.source import Source
from efs.wording import listed, quoted


def read_for(source: Source, data: File, said: ReadOptions, **more: Any) -> Dataset:
    """Unless the user names an outcome, the study's headings are looked for."""
    had = source.options
    asked = said
    if not said.outcome_headings:
        label = None if had.time or had.value else source.label_name
        asked = replace(said, label=label, time=had.time, event=had.event, value=had.value)
    asked = replace(asked, covariates=had.covariates, log_value=had.log_value)
    dataset = read_samples(data, {*source.features, *source.symbols} - {""}, options=asked, **more)
    for option in ("label", "time", "event", "value"):
        if (name := getattr(said, option)) and _column(name, dataset) is None:
            others = listed(dataset.sample_annotations.columns, most=20) or "no others"
            raise InputError(f"{dataset.name} has no column {quoted(name)}, but {others}.", option)
    return dataset


def new_covariates(trained: Covariates, dataset: Dataset) -> tuple[Covariates, list[str]]:
    """They, and remarks on them."""
    columns = {name: _column(name, dataset) for name in trained.levels}
    if absent := [name for name, column in columns.items() if column is None]:
        raise InputError(
            f"{dataset.name} lacks the covariate{'s' * (len(absent) > 1)} {listed(absent)}, which "
            "the model needs. Add a column of that name, with gaps where it is not known."
        )
    found = Covariates.of(columns, trained.levels)
    remarks = []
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
    return found, remarks


def new_truth(
    source: Source, trained: Outcome, dataset: Dataset, predicted: np.ndarray, blank: np.ndarray
) -> tuple[np.ndarray, Outcome | None, np.ndarray | None, list[str]]:
    """The rows that can be scored, their outcome, any labels of all rows, and remarks."""
    nobody = np.zeros(0, int)
    if not isinstance(trained, Classes):
        try:
            known, truth, remarks = new_outcome(source, dataset)
        except InputError as error:
            return (
                nobody,
                None,
                None,
                [Finding("no-score", f"No score is given. {error.message}", error.option)],
            )
        rows = np.flatnonzero(known & ~blank)
        return rows, truth.take(rows) if truth is not None and len(rows) else None, None, remarks
    heading, labels = _new_labels(source, trained.names, dataset)
    if labels is None:
        return nobody, None, None, []
    y = pd.Index(trained.names).get_indexer(labels)
    said = []
    rows = np.flatnonzero((y >= 0) & ~blank)
    if unknown := sorted({str(label) for label in labels[y < 0] if label}):
        said.append(f"The study has no class {listed(unknown)}; those samples are not scored.")
    if len(present := set(labels[rows])) == 1:
        said.append(
            f"There is no balanced accuracy, as all {len(rows):,} samples with a known class are "
            f"{quoted(labels[rows[0]])}. Of them, {np.sum((y == predicted)[rows]):,} were "
            "called so."
        )
    elif present and (absent := sorted(set(trained.names) - present)):
        said.append(f"No sample is of class {listed(absent, last='or')}; the score is of the rest.")
    other = present and not find_heading(heading, [source.label_name])
    remarks = [f"The known classes were taken from {quoted(heading)}."] if other else []
    remarks += [Finding("no-score", text) for text in said]
    return rows, Classes(trained.names, y[rows]) if len(rows) else None, labels, remarks


def _new_labels(
    source: Source, classes: list[str], dataset: Dataset
) -> tuple[str, np.ndarray | None]:
    """In the study's spelling, and with its merges."""
    merges = {} if dataset.options.classes == source.options.classes else source.options.classes
    spelling = {name.casefold(): name for name in (*merges, *classes)}
    spelling |= {name: name for name in (*merges, *classes)}

    def translated(labels: np.ndarray) -> np.ndarray:
        names = (
            spelling.get(text, spelling.get(text.casefold(), text)) for text in map(str, labels)
        )
        return np.array([merges.get(name) or name for name in names])

    own = None if dataset.labels is None else translated(dataset.labels)
    if own is not None and np.isin(own, classes).any():
        return dataset.label_name, own
    notes = dataset.sample_annotations.fillna("")
    columns = {h: translated(cleaned(notes[h].to_numpy(), rescue_na=False)) for h in notes}
    # Codes such as 0 and 1 could be those of any column.
    telling = not look_like_ids(classes) and not {"yes", "no"} & set(spelling)
    fitting = [h for h, labels in columns.items() if telling and len({*labels} & {*classes}) > 1]
    heading = find_heading(source.label_name, columns) or (len(fitting) == 1 and fitting[0])
    return (heading, columns[heading]) if heading else (dataset.label_name, own)


def new_outcome(source: Source, dataset: Dataset) -> tuple[np.ndarray, Outcome | None, list[str]]:
    """Under the data set's own headings, or the study's, or else those that the reader proposes."""
    had = source.options
    own = dataset.options
    tried = [replace(own, log_value=had.log_value)] * (
        bool(own.time and own.event and had.time) or bool(own.value and had.value)
    )
    tried.append(had)
    if had.time and dataset.decisions:
        tried += [replace(had, time=t, event=e) for t, e in dataset.decisions.survival_choices[:1]]
    for options in tried:
        columns = {name: _column(name, dataset) for name in options.outcome_headings}
        notes = {
            name: c.fillna("").to_numpy(object) for name, c in columns.items() if c is not None
        }
        if len(notes) == len(columns):
            same = find_heading(str(options.event), [str(had.event)])
            codes = cleaned(notes.get(str(options.event), np.zeros(0)), rescue_na=False).tolist()
            code = own.event_code or (had.event_code if same and had.event_code in codes else None)
            found = outcome_of(notes, replace(options, event_code=code), np.array(dataset.samples))
            other = any(not find_heading(name, had.outcome_headings) for name in notes)
            return *found, [f"The known outcomes were taken from {listed(notes)}."] * other
    return np.zeros(len(dataset.samples), bool), None, []


def _column(name: str, dataset: Dataset) -> pd.Series | None:
    if heading := find_heading(name, dataset.sample_annotations.columns):
        return dataset.sample_annotations[heading]
    if name in dataset.features:
        return pd.Series(dataset.values[:, dataset.features.index(name)]).astype(str)
    is_label = dataset.labels is not None and find_heading(name, [dataset.label_name])
    return pd.Series(dataset.labels) if is_label else None
