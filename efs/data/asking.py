"""Asking a question of the samples: which of them count, what is predicted, and how."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from efs.data.dataset import Dataset, with_facts
from efs.data.facts.column import Fact
from efs.data.facts.facts import Facts
from efs.data.facts.joining import NOT_IN_SHEET
from efs.data.facts.losses import could_be_samples, refuse_uneven_loss, uneven_loss
from efs.data.facts.outcome import Reading, read_outcome, require_learnable
from efs.data.facts.subset import exclusions
from efs.data.options import READING_OPTIONS, NeedsChoice, ReadOptions
from efs.data.outcome_choice import choose_outcome
from efs.data.proposal import as_proposed
from efs.data.samples import Layout, SampleSet
from efs.data.vocabulary import SUMMARY
from efs.errors import Advice, Finding, InputError
from efs.wording import counted, listed, quoted

NO_VALUES = "with no values"
NO_OUTCOME = "without the outcome, or of a class that was dropped"


def ask(everyone: SampleSet, options: ReadOptions) -> Dataset:
    """Keep the samples that have values and an outcome, and give each fact its role.

    `options` may differ from those of the reading in all that needs no second reading.
    """
    assert everyone.layout
    causes = np.full(len(everyone.samples), "", object)
    if everyone.unlisted is not None:
        causes[:] = everyone.unlisted
    listed_rows = np.flatnonzero(causes == "")
    with _naming_lost_samples(everyone):
        named = choose_outcome(everyone, everyone.facts.take(listed_rows), options)
        causes[listed_rows] = exclusions(everyone.samples, everyone.facts, options)[listed_rows]
        rows = np.flatnonzero(causes == "")
        found = read_outcome(everyone.facts, named, [everyone.samples[row] for row in rows], rows)
        _require_agreement(everyone.layout, [*found.options.outcome_headings, *options.covariates])
        measured = np.asarray(everyone.has_table[rows].any(axis=1))
        _refuse_lost_outcomes(everyone, found, measured)
        outcome = found.outcome.take(np.flatnonzero(measured[found.known])).present()
        require_learnable(outcome, found.options)
    causes[rows[~found.known]] = NO_OUTCOME
    causes[rows[~measured]] = NO_VALUES

    # The label stays open, so that a sheet that is added later can bring its own.
    dataset = Dataset.of(everyone, causes, replace(found.options, label=options.label), outcome)
    dataset = with_facts(dataset, dataset.facts, asks=True)
    _ask_about_doubtful_columns(everyone.layout, dataset.facts, options)
    findings = *found.findings, *_of_empty_samples(everyone, causes), *_of_columns(dataset)
    return as_proposed(replace(dataset, warnings=(*dataset.warnings, *findings)))


def needs_rereading(everyone: SampleSet, options: ReadOptions) -> bool:
    """Tell whether these options would make other samples, features or facts of the same files."""

    def of_the_reading(options: ReadOptions) -> list[Any]:
        tables = (options.of_table(a.name, not k) for k, a in enumerate(everyone.assays))
        return [getattr(own, name) for own in tables for name in READING_OPTIONS]

    had = everyone.options
    # A column that was named when the files were read may be a feature once it no longer is.
    is_unnamed = not {*had.headings()} <= {*options.headings()}
    is_absent = not all(map(everyone.facts.find, options.headings()))
    return is_unnamed or is_absent or of_the_reading(options) != of_the_reading(had)


def without_outcome(everyone: SampleSet, options: ReadOptions) -> Dataset:
    """Take the samples as ones to predict. They need no outcome, and any stays among the facts."""
    if everyone.layout and not options.outcome_headings:
        options = replace(options, label=everyone.layout.label)
    causes = exclusions(everyone.samples, everyone.facts, options)
    dataset = Dataset.of(everyone, causes, replace(options, covariates=()))
    dataset = with_facts(dataset, dataset.facts)
    return as_proposed(dataset) if everyone.layout else dataset


def _require_agreement(layout: Layout, headings: list[str]) -> None:
    for heading in headings:
        if samples := layout.disputed.get(heading):
            raise InputError(
                f"The tables disagree on {quoted(heading)} for {listed(samples)}. Check that "
                "an id means the same sample in each, or give the outcomes in one sheet."
            )


@contextmanager
def _naming_lost_samples(everyone: SampleSet) -> Iterator[None]:
    """Too few classes may be left only because samples found no row in the sheet."""
    try:
        yield
    except InputError as error:
        lost = [text for text in everyone.warnings if text.code == "not-in-sheet"]
        if isinstance(error, NeedsChoice) or not lost:
            raise
        raise InputError(" ".join([*lost, error.message]), error.option) from error


def _refuse_lost_outcomes(everyone: SampleSet, found: Reading, measured: np.ndarray) -> None:
    """Samples without values, or without a partner in the sheet, may be most of one outcome."""
    assert everyone.layout
    way_out = "Add their values, or leave that class out."
    refuse_uneven_loss(found.outcome.states, ~measured[found.known], "have no values", way_out)

    heading = found.options.label or found.options.event
    if everyone.unlisted is None or heading not in everyone.layout.only_in_sheet:
        return
    unmatched = Fact(heading, everyone.layout.only_in_sheet[heading]).texts
    matched = everyone.facts[heading].texts[everyone.unlisted == ""]
    groups = np.concatenate([matched, unmatched])
    lost = np.arange(len(groups)) >= len(matched)
    # A sheet may well list a class that the table was never meant to hold.
    name = uneven_loss(groups, lost)
    is_wanted = name and found.options.classes.get(name, name)
    real = could_be_samples(everyone.samples, everyone.values, everyone.unlisted == "")
    if (
        is_wanted
        and np.sum(everyone.unlisted[real] == NOT_IN_SHEET) > np.sum(unmatched == name) / 2
    ):
        way_out = "Use the same ids in both files, or take that class out of the sheet."
        refuse_uneven_loss(groups, lost, "in the sheet match no sample of the data file", way_out)


def _ask_about_doubtful_columns(layout: Layout, facts: Facts, options: ReadOptions) -> None:
    """Ask about the first that got no role. The command can answer for all of them at once."""
    names = [h for h in layout.doubtful if h not in {*facts.roles, *options.ignore}]
    if not names:
        return
    choices = {
        "A measurement, which may be a marker": {"restore": (*options.restore, names[0])},
        "A fact about the samples, such as weight": {"ignore": (*options.ignore, names[0])},
    }
    others = f" So may {listed(names[1:], 30)}." if names[1:] else ""
    question = (
        f"{quoted(names[0])} is unlike the other features in its name and its values, and may "
        f"only describe the samples.{others} Say what {quoted(names[0])} is"
    )
    restore, ignore = (",".join([*said, *names]) for said in (options.restore, options.ignore))
    usage = f'--restore "{restore}" for measurements, or --ignore "{ignore}" for facts'
    raise NeedsChoice(question, "restore", choices, usage)


def _of_empty_samples(everyone: SampleSet, causes: np.ndarray) -> Iterator[Finding]:
    if names := [*np.array(everyone.samples)[causes == NO_VALUES]]:
        text = f"Left out {counted(len(names), 'sample')} with no values: {listed(names)}."
        yield Finding("empty-samples", text)


def _of_columns(dataset: Dataset) -> Iterator[Finding]:
    """Say what was made of the covariates, and which possible measurements got no role."""
    facts = dataset.facts
    assert dataset.layout
    for fact in facts.having("covariate"):
        yield from fact.findings()
    if names := [h for h in dataset.layout.not_numbers if facts.role_of(h) == "note"]:
        yield Finding(
            "unread-numbers",
            f"Left out {listed(names)}: most cells are not plain numbers. If these are "
            "measurements, remove their units and use one decimal mark throughout the file.",
        )
    names = [h for h in dataset.layout.not_features if h in facts and facts.role_of(h) == "note"]
    if names := [name for name in names if name not in SUMMARY]:
        text = (
            f"Taken to describe the samples, and so not analysed as features: {listed(names, 30)}."
            f"{Advice.RESTORE_FACT}"
        )
        yield Finding("sample-facts", text, "restore")
